"""Folders of the project that are deployed, and so imported, under a name of another spelling.

The evidence is in the importing file: `from harbour.steps import assign` finds no `harbour`, but
a folder on its import path has a `steps.py` that defines `assign`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from astroid import nodes

from xcomlint.source.disk import Disk
from xcomlint.source.import_statements import requests_in
from xcomlint.source.imports import module_in
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node

_LONGEST_NAME = 3  # in parts, as `dags.team.reports`

TreeOf = Callable[[str], Node]  # None for a file that cannot be parsed


def renamed_packages(
    importer: str, package: str, roots: Sequence[str], disk: Disk, tree_of: TreeOf
) -> dict[str, str]:
    """The folder behind each dotted name that starts with `package`, where the file shows one."""
    tree = tree_of(importer)
    asked = defaultdict(list)
    for module, member in _members_used(tree, package) if tree else ():
        parts = module.split(".")
        for length in range(1, min(len(parts) - 1, _LONGEST_NAME) + 1):
            asked[".".join(parts[:length])].append((module, parts[length:], member))

    def has(folder: str, module: str, inner: list[str], member: str) -> bool:
        path = module_in(folder, inner, disk)
        if path is None or path == importer:
            return False
        if module_in(folder, [*inner, member], disk):
            return True
        other = tree_of(path) if path.endswith(".py") else None
        return other is not None and any(_definitions(other, module, member))

    found = {}
    for name, members in asked.items():
        for folder in roots:
            # A folder may share one name with a library by chance, so most names must fit.
            if sum(has(folder, *each) for each in members) * 2 >= len(members):
                found[name] = folder
    return found


def _members_used(tree: Node, package: str) -> Iterator[tuple[str, str]]:
    """Each module of the package, with a name that the file expects it to have."""
    for request in requests_in(tree):
        module, name = request.dotted, request.name
        if module.partition(".")[0] != package or "." not in module:
            continue
        parent, _, last = module.rpartition(".")
        if name not in (None, "*"):
            yield module, str(name)
        elif name == "*" or (type(request.node) is nodes.Import and "." in parent):
            yield parent, last
        elif parent == package and request.alias:  # one name alone, as in `from port import steps`
            reads = (
                each for each in find_all(tree, nodes.Attribute) if _is_of(each, request.alias)
            )
            yield from (
                (module, member) for member in dict.fromkeys(each.attrname for each in reads)
            )


def _is_of(attribute: Node, name: str) -> bool:
    owner = attribute.expr
    return getattr(owner, "name" if type(owner) is nodes.Name else "attrname", None) == name


def _definitions(tree: Node, module: str, member: str) -> Iterator[Node]:
    """A module that has the name from a library, perhaps from this very one, does not define it."""
    for binder in tree.locals.get(member, ()):
        if isinstance(binder, nodes.ImportFrom):
            if binder.level or binder.modname.startswith(f"{module}."):
                yield binder
        elif not isinstance(binder, nodes.Import):
            yield binder
