"""The `xcom_storage` module that `--fix` writes: `save` gives a reference, and `load` the value."""

import copy
import os
from collections.abc import Callable

from astroid import nodes

from xcomlint.dags.state import PullRecord
from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join_all, known_text, options, walk
from xcomlint.interp.values.kinds import PLAIN, Bound, Const, Data, Items, Map, Seq, Value
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.names import HOLE
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node


class Saved(Special):
    """A reference to a stored value."""

    python_type = "dict"

    def __init__(self, value: Value, reader: PullRecord | None = None) -> None:
        self.value = value
        self.reader = reader  # the pull through which the reference arrived

    def truth(self, it: Machine, node: Node) -> bool | None:
        return None

    def escape(self, it: Machine, callee: str, node: Node) -> None:
        mark_loaded(self)


class SavedItems(Saved):
    """The references that `save_each` gives, one for each item."""

    python_type = "list"

    def iterate(self, it: Machine, node: Node) -> Items:
        items = it.iterate(self.value, node)
        certain: list[Value] = [Saved(each, self.reader) for each in items.certain]
        return items._replace(certain=certain, rest=items.rest and Saved(items.rest, self.reader))

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        return Saved(it.item(self.value, index, node), self.reader)


def mark_loaded(value: Value, keys: tuple[str, ...] = (HOLE,)) -> None:
    for each in walk([value]):
        if isinstance(each, Saved) and each.reader:
            earlier = each.reader.pull.loaded_keys
            each.reader.change(loaded_keys=tuple(dict.fromkeys(earlier + keys)))


class _Function(Special):
    def __init__(self, run: Callable[[Machine, Args], Value]) -> None:
        self._run = run

    def call(self, it: Machine, args: Args) -> Value:
        return self._run(it, args)


def _given(args: Args) -> Value:
    return args.get(0, "value", "values", "items", "outputs") or PLAIN


def _saved(it: Machine, value: Value, kind: type[Saved] = Saved) -> Value:
    mark_loaded(value)
    return join_all([e if _stays(e) else kind(deep_copy(it, e)) for e in options(value)])


def _stays(value: Value) -> bool:
    """Whether `save` surely returns it as it is."""
    if type(value) is Const:
        return not isinstance(value.value, bytes)
    return type(value) is Saved or (type(value) is Data and value.table.facts.shape == "scalar")


def _save_values(it: Machine, args: Args) -> Value:
    def with_values_saved(outputs: Value) -> Value:
        if type(outputs) is not Map:
            return _saved(it, outputs, SavedItems)
        saved = copy.copy(outputs)
        given = args.get(1, "keys")
        keys = {known_text(each) for each in walk([given])} if given else outputs.entries
        chosen = {key: value for key, value in outputs.entries.items() if key in keys}
        saved.entries = outputs.entries | {key: _saved(it, value) for key, value in chosen.items()}
        saved.rest = outputs.rest and _saved(it, outputs.rest)
        return saved

    return join_all(list(map(with_values_saved, options(_given(args)))))


def _loaded(it: Machine, given: Value, keys: Value | None = None) -> Value:
    def unwrapped(value: Value) -> Value:
        return deep_copy(it, value.value, None, unwrapped) if isinstance(value, Saved) else value

    if not any(isinstance(each, Saved) for each in walk([given])):
        return given
    mark_loaded(given, _names_in(keys))
    loaded = deep_copy(it, given, None, unwrapped)
    if keys and it.watcher:  # to see whether the reader takes a key that it left out
        it.watcher.copied(given, loaded)
    return loaded


def _names_in(keys: Value | None) -> tuple[str, ...]:
    if type(keys) is not Seq or keys.rest is not None:
        return (HOLE,)
    return tuple(known_text(each) or HOLE for each in keys.items)


_LOAD = _Function(lambda it, args: _loaded(it, _given(args), args.get(1, "keys")))
_CALL_UNSAVED = _Function(lambda it, args: _loaded(it, it.call(args.first, args.without_first())))

FUNCTIONS: dict[str, Value] = {
    "save": _Function(lambda it, args: _saved(it, _given(args))),
    "save_each": _Function(lambda it, args: _saved(it, _given(args), SavedItems)),
    "save_values": _Function(_save_values),
    "unsaved": _Function(lambda _, args: Bound(_CALL_UNSAVED, [args.first], {})),
    "load": _LOAD,
    "load_each": _LOAD,  # this and the next are in revision 1 only
    "load_values": _LOAD,
}


def is_storage_module(it: Machine, path: str) -> bool:
    """A project may have its own module of that name."""
    is_named = os.path.basename(path) == f"{STORAGE_MODULE}.py"
    tree = it.sources.tree(path) if is_named else None
    constants = find_all(tree, nodes.Const) if tree else ()
    return any(each.value == "xcom-storage:" for each in constants)
