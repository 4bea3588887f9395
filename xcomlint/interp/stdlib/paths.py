"""`pathlib` and `os.path`, on paths that may have holes."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from xcomlint import limits
from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import known_int, known_text, verdict
from xcomlint.interp.values.kinds import NONE, PLAIN, Items, Str, Value
from xcomlint.model.names import HOLE, is_known
from xcomlint.source.disk import Disk
from xcomlint.source.tree import Node

_SAME_PATH = ("resolve", "absolute", "expanduser")


class PathValue(Special):
    python_type = "Path"
    constant = True

    def __init__(self, path: str, node: Node) -> None:
        self.path = path
        self.node = node

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        pure = PurePosixPath(self.path)
        if name == "parent":
            return PathValue(_folder_of(self.path), node)
        if name in ("parents", "parts"):
            if not is_known(self.path):
                return it.collect(
                    Items([], PathValue(HOLE, node) if name == "parents" else Str(HOLE))
                )
            if name == "parts":
                return it.new_list(map(Str, pure.parts), "tuple")
            return it.new_list(PathValue(str(each), node) for each in pure.parents)
        if name in ("name", "stem", "suffix"):
            return Str(getattr(pure, name) if is_known(pure.name) else HOLE)
        return PLAIN

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        node = args.node
        if name in _SAME_PATH:
            return PathValue(posixpath.normpath(self.path), node)
        if name == "as_posix":
            return Str(self.path)
        if name == "joinpath":
            return PathValue(_joined(it, [self, *args.positional], node), node)
        if name == "with_name":
            return PathValue(_joined(it, [Str(_folder_of(self.path)), args.first], node), node)
        if name == "with_suffix":
            return PathValue(
                posixpath.splitext(self.path)[0] + it.text_of(args.first, node).text, node
            )
        if name in ("glob", "iterdir", "rglob"):
            pattern = "*" if name == "iterdir" else it.text_of(args.first, node).text
            found = listing(it, self.path, pattern if name != "rglob" else HOLE)
            paths = Items([], PathValue(HOLE, node), open=True)
            if found is not None:
                paths = Items([PathValue(posixpath.join(self.path, each), node) for each in found])
            return it.collect(paths, "generator", node)
        if name in ("exists", "is_file", "is_dir"):
            return _exists(it, self.path, name)
        if name in ("open", "read_text", "read_bytes"):
            opened = Args(node, [Str(self.path), *(args.positional if name == "open" else [])])
            file = it.call(it.external("builtins.open"), opened)
            return file if name == "open" else it.call_method(file, "read", Args(node))
        it.possible_errors += 1
        return PLAIN

    def binary(self, it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
        return PathValue(_joined(it, [left, right], node), node) if op == "/" else PLAIN

    def text(self, it: Machine, node: Node) -> Str:
        return Str(self.path)

    def handed_to(self, it: Machine, callee: str, node: Node) -> Value:
        return Str(self.path)


def _folder_of(path: str) -> str:
    # The hole may itself hold slashes.
    return posixpath.dirname(path) if is_known(posixpath.basename(path)) else HOLE


def _joined(it: Machine, parts: list[Value], node: Node) -> str:
    return posixpath.join("", *(it.text_of(part, node).text for part in parts))[
        : limits.PATH_LENGTH
    ]


def locate(it: Machine, path: str) -> str | None:
    return it.recorder.ask(_located, it, path) if is_known(path) and "\0" not in path else None


def _located(it: Machine, path: str) -> str | None:
    return it.sources.locate(path, it.roots)


def listing(it: Machine, folder: str, pattern: str) -> list[str] | None:
    """The matching names in a project folder. What a task finds there is made at run time."""
    found = None if it.in_task else locate(it, folder)
    if found is None or not is_known(pattern) or "/" in pattern:
        return None
    names = (name for name in it.ask_disk(Disk.names_in, found) if name != "__pycache__")
    return [name for name in names if fnmatchcase(name, pattern)]


def _exists(it: Machine, path: str, test: str) -> Value:
    if it.in_task or (found := locate(it, path)) is None:
        return PLAIN
    return verdict(test == "exists" or it.ask_disk(Disk.is_folder, found) == test.endswith("dir"))


def _names(it: Machine, folder: str, pattern: str, prefix: str = "") -> Value:
    found = listing(it, folder, pattern)
    if found is None:
        return it.collect(Items([], Str(HOLE), open=True))
    return it.new_list(Str(posixpath.join(prefix, name)) for name in found)


def _glob(it: Machine, args: Args) -> Value:
    folder, pattern = posixpath.split(_text(it, args))
    return _names(it, folder, HOLE if pattern == "**" else pattern, folder)


def _text(it: Machine, args: Args) -> str:
    return it.text_of(args.first, args.node).text


def _of_known(
    function: Callable[[str], str | tuple[str, str]], gives_pair: bool = False
) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        path = _text(it, args)
        unknown = (HOLE, HOLE) if gives_pair else HOLE
        result = function(path) if is_known(posixpath.basename(path)) else unknown
        return Str(result) if isinstance(result, str) else it.new_list(map(Str, result), "tuple")

    return run


def _absolute(path: str) -> str:
    return posixpath.normpath(path) if is_known(path) else path


def _add_import_root(it: Machine, args: Args) -> Value:
    folder = known_text(args.positional[-1]) if args.positional else None
    if folder and (found := locate(it, folder)):
        # Later imports depend on it, so a replay must repeat it in order. Questions are ordered.
        it.recorder.ask(_add_root, it, found, known_int(args.first) is not None)
    return NONE


def _add_root(it: Machine, folder: str, first: bool) -> None:
    if folder not in it.roots:
        it.roots = (folder, *it.roots) if first else (*it.roots, folder)


def _path(it: Machine, args: Args) -> Value:
    return PathValue(
        _joined(it, args.positional, args.node) + HOLE * bool(args.more_positional), args.node
    )


def _tester(test: str) -> Implementation:
    return lambda it, args: _exists(it, _text(it, args), test)


PATH_FUNCTIONS: dict[str, Implementation] = {
    **{f"pathlib.{name}": _path for name in ("Path", "PurePath", "PosixPath", "PurePosixPath")},
    "pathlib.Path.cwd": lambda it, args: PathValue(HOLE, args.node),
    "os.path.join": lambda it, args: it.text_of(_path(it, args), args.node),
    "os.path.dirname": _of_known(posixpath.dirname),
    "os.path.basename": _of_known(posixpath.basename),
    "os.path.split": _of_known(posixpath.split, gives_pair=True),
    "os.path.splitext": _of_known(posixpath.splitext, gives_pair=True),
    **{f"os.path.{name}": _of_known(_absolute) for name in ("abspath", "realpath", "normpath")},
    **{f"os.path.{name}": _tester(name) for name in ("exists", "isfile", "isdir")},
    "os.fspath": lambda it, args: Str(_text(it, args)),
    "os.listdir": lambda it, args: _names(it, _text(it, args), "*"),
    "glob.glob": _glob,
    "sys.path.append": _add_import_root,
    "sys.path.insert": _add_import_root,
}
