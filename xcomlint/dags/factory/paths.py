"""The project's files behind the paths that dag-factory is given."""

import os
from collections.abc import Iterator, Sequence

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.kinds import Value
from xcomlint.model.names import HOLE
from xcomlint.source.imports import is_inside
from xcomlint.source.patterns import Patterns, is_ignored, read_airflowignore


def located(it: Machine, given: Value) -> str | None:
    """The project's file or folder that an absolute path of the deployment means, by its end."""
    path = it.text_of(given, None).text
    _, hole, tail = path.rpartition(HOLE)
    parts = list(filter(None, tail.split("/")[bool(hole) :]))
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    if "\0" in tail:
        return None
    found = (it.sources.locate(each, it.roots) for each in ([] if hole else [path]) + tails)
    return next(filter(None, found), None)


def dags_folder(it: Machine) -> str:
    """The outermost folder named `dags` around the loading file, or else the file's own."""
    folder = found = os.path.dirname(it.entry)
    while is_inside(folder, it.sources.root) and folder != os.path.dirname(folder):
        found = folder if os.path.basename(folder).lower() == "dags" else found
        folder = os.path.dirname(folder)
    return found


def files_under(
    it: Machine, folder: str, endings: tuple[str, ...], ignores: Sequence[Patterns] | None
) -> Iterator[str]:
    """`ignores` are those of the folders above, or None if `.airflowignore` does not count."""
    disk = it.sources.disk
    names = disk.names_in(folder)
    if "pyvenv.cfg" in names:
        return
    if ignores is not None and ".airflowignore" in names:
        data = disk.bytes_of(os.path.join(folder, ".airflowignore"))
        ignores = [read_airflowignore(folder, data, None), *ignores]
    for name in names:
        path = os.path.join(folder, name)
        is_folder = disk.is_folder(path)
        if name.startswith(".") or is_ignored(ignores or (), path, is_folder):
            continue
        if is_folder and not os.path.islink(path):
            yield from files_under(it, path, endings, ignores)
        elif not is_folder and name.endswith(endings):
            yield path
