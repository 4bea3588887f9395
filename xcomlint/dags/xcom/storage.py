"""The `xcom_storage` module that `--fix` writes: `save` gives a path and `load` the value again."""

from xcomlint.dags.state import PullRecord
from xcomlint.interp.machine import Machine, Special
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import NONE, PLAIN, Args, Builtin, Value
from xcomlint.source.tree import Node

MODULE = "xcom_storage"


class Saved(Special):
    python_type = "str"

    def __init__(self, value: Value, reader: PullRecord | None = None) -> None:
        self.value = value
        self.reader = reader  # the pull through which the path arrived

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        mark_loaded(self)


def mark_loaded(value: Value) -> None:
    for each in walk([value]):
        if isinstance(each, Saved) and each.reader:
            each.reader.change(loaded=True)


class StorageModule(Special):
    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if name == "save":
            return Builtin(lambda args: _save(it, args))
        return Builtin(lambda args: _load(it, args)) if name.startswith("load") else PLAIN


def _save(it: Machine, args: Args) -> Value:
    value = args.get(0, "value") or PLAIN
    mark_loaded(value)
    return NONE if value is NONE else Saved(deep_copy(it, value))


def _load(it: Machine, args: Args) -> Value:
    def unwrapped(value: Value) -> Value:
        return deep_copy(it, value.value, None, unwrapped) if isinstance(value, Saved) else value

    given = args.get(0, "value", "values") or PLAIN
    mark_loaded(given)
    return deep_copy(it, given, None, unwrapped)


def is_ours(it: Machine) -> bool:
    """A project may have its own module of that name."""
    path = it.sources.find(MODULE, it.roots)
    return path is None or "xcom-storage:" in (it.sources.text(path) or "")
