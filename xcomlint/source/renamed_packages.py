"""Folders of the project that are deployed, and so imported, under a name of another spelling.

The evidence is in the importing file: `from harbour.steps import assign` finds no `harbour`, but
a folder above the file has a `steps.py` that defines `assign`.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator

from astroid import nodes

from xcomlint.source.disk import Disk
from xcomlint.source.import_statements import Request, requests_in
from xcomlint.source.imports import folders_above, module_in
from xcomlint.source.tree import Node

_LONGEST_NAME = 3  # in parts, as `dags.team.reports`

TreeOf = Callable[[str], Node]  # None for a file that cannot be parsed


def renamed_packages(
    importer: str, package: str, root: str, disk: Disk, tree_of: TreeOf
) -> dict[str, str]:
    """The folder behind each dotted name that starts with `package`, where the file shows one."""
    if package == "airflow" or package in sys.stdlib_module_names:
        return {}
    requests = defaultdict(list)
    tree = tree_of(importer)
    for request in requests_in(tree) if tree else ():
        parts = request.dotted.split(".")
        if parts[0] == package and request.name:
            for length in range(1, min(len(parts), _LONGEST_NAME) + 1):
                requests[".".join(parts[:length])].append(request)

    def proves(name: str, folder: str, request: Request) -> bool:
        inner = request.dotted.split(".")[name.count(".") + 1 :]
        path = module_in(folder, inner, disk) if inner else None
        if path is None or path == importer:
            return False
        if module_in(folder, [*inner, request.name or ""], disk):
            return True
        module = tree_of(path) if path.endswith(".py") else None
        return module is not None and any(_definitions(module, request))

    found = {}
    for name, asked in requests.items():
        for folder in folders_above(importer, root):
            # One name in common with a library is chance, unless it is most of what is imported.
            if sum(proves(name, folder, each) for each in asked) * 2 >= len(asked):
                found[name] = folder
    return found


def _definitions(module: Node, request: Request) -> Iterator[Node]:
    """A module that has the name from a library, perhaps from this very one, does not define it."""
    for binder in module.locals.get(request.name, ()):
        if isinstance(binder, nodes.ImportFrom):
            if binder.level or binder.modname.startswith(f"{request.dotted}."):
                yield binder
        elif not isinstance(binder, nodes.Import):
            yield binder
