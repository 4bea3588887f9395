"""What the project's own imports show about the folders that can be imported."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from astroid import nodes

from xcomlint.fix.code.syntax import attributes_in
from xcomlint.fix.inputs import FixInputs
from xcomlint.source.import_graph import Import
from xcomlint.source.import_words import import_words
from xcomlint.source.imports import is_always_installed, is_inside
from xcomlint.source.queries import calls, dotted_name, find_all
from xcomlint.source.tree import Node, once_per_node


class Route(NamedTuple):
    """Where an import works, `folder` can be imported as `package`."""

    folder: str
    package: str  # empty if the folder is itself on the import path
    first: str  # the first word of the imported name

    def name_of(self, folder: str) -> str | None:
        """The package that this route makes of another folder, if it makes one."""
        if not is_inside(folder, self.folder):
            return None
        parts = [*self.package.split("."), *folder[len(self.folder) :].split(os.sep)]
        parts = list(filter(None, parts))
        is_valid = all(map(str.isidentifier, parts)) and not (
            parts and is_always_installed(parts[0])
        )
        return ".".join(parts) if is_valid else None

    def shows(self, folder: str) -> bool:
        """Whether the import passes through the folder, or through the package that holds it."""
        name = self.name_of(folder)
        return name is not None and name.partition(".")[0] in ("", self.first)

    @property
    def top(self) -> str:
        """The folder of the imported package, or what the name of the module leads to."""
        return self.folder if self.package else os.path.join(self.folder, self.first)


def routes_of(paths: Iterable[str], project: FixInputs, *, sure: bool = False) -> Iterator[Route]:
    """With `sure`, only of the imports that run whenever their file is loaded."""
    for path in paths:
        for each in project.imports.imports(path):
            if _leads_there(each, project) and (not sure or type(each.node.parent) is nodes.Module):
                yield _route(each, project.root)


def importing(words: Iterable[str], paths: Iterable[str], project: FixInputs) -> Iterator[str]:
    """Spares parsing the files that have none of the words in an import."""
    wanted = set(map(os.fsencode, words))
    for path in paths if wanted else ():
        spelt = import_words(project.disk.bytes_of(path))
        if spelt is None or not wanted.isdisjoint(spelt):
            yield path


def edits_import_path(path: str, project: FixInputs) -> bool:
    """Its imports then work only from that line on. Any use of `sys.path` counts."""
    tree = tree_spelling(path, project, b"sys", b"addsitedir")
    return tree is not None and _uses_import_path(tree)


def tree_spelling(path: str, project: FixInputs, *words: bytes) -> Node | None:
    """The file's tree, if it parses. One that has none of the words is not parsed."""
    data = project.disk.bytes_of(path)
    return project.imports.sources.tree(path) if any(word in data for word in words) else None


@once_per_node
def _uses_import_path(tree: Node) -> bool:
    members = [dotted_name(each)[-2:] for each in attributes_in(tree, "path")]
    members += [
        [each.modname, name] for each in find_all(tree, nodes.ImportFrom) for name, _ in each.names
    ]
    return ["sys", "path"] in members or calls(tree, "addsitedir")


def _leads_there(found: Import, project: FixInputs) -> bool:
    first = found.dotted.partition(".")[0]
    if not first or is_always_installed(first):
        return False
    return project.imports.sources.find_near(found.dotted, found.importer) == found.module


def _route(found: Import, root: str) -> Route:
    """Strips the name's parts that match folders. The rest names a folder that is renamed."""
    parts = found.dotted.split(".")
    first, place = parts[0], found.module.removesuffix(".py").removesuffix(os.sep + "__init__")
    while parts and place != root and os.path.basename(place) == parts[-1]:
        place, parts = os.path.dirname(place), parts[:-1]
    return Route(place, ".".join(parts), first)
