"""Telling the reads of a pulled value from what the interpreter sees Python code do."""

from string import Formatter
from typing import Any

from astroid import nodes

from xcomlint.dags.world import World
from xcomlint.dags.xcom.value_types import kinds_of
from xcomlint.dags.xcom.watching import Watched
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_none, known_text, parts, present, walk
from xcomlint.interp.values.kinds import PLAIN, Const, Items, Map, OneOf, Seq, Slice, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.model.reads import ANY_ITEM, Need, Operation
from xcomlint.model.span import Span
from xcomlint.model.value_type import SEQUENCES, TEXTS, Kind, ValueType
from xcomlint.source.literals import literal_of
from xcomlint.source.tree import Node

_TYPE_TESTS = ("builtins.isinstance", "builtins.type", "builtins.hasattr")
_EQUALITY = ("==", "!=", "is", "is not")
_NEEDS_OF_ITEMS = {Need.NUMBERS: Need.NUMBER, Need.TEXTS: Need.TEXT}
_NUMBER_FORMATS = tuple("deEfFgGn%,_")


def watcher_of(world: World) -> "ReadWatcher":
    """The interpreter starts to report to it at the task's first pull."""
    watcher = world.it.watcher
    if not isinstance(watcher, ReadWatcher):
        world.it.report_to(watcher := ReadWatcher(world))
    return watcher


class ReadWatcher(Watched):
    _last_spread: tuple[Node, Value] | None = None  # the call, and what `**` stood before

    def subscript(self, value: Value, index: Value, result: Value, node: Node | Span) -> Value:
        if not self.watches(value):
            return result
        if type(index) is Slice:
            self.note(value, Operation.SLICE, node)
            return result
        self.note(value, Operation.SUBSCRIPT, node, **asked_for(index))
        return self.after_subscript(value, index, result)

    def after_subscript(self, value: Value, index: Value, result: Value) -> Value:
        kinds = set(kinds_of(*present(self.without_fallback(value))))
        if kinds == {Kind.SET} or (type(index) is Str and kinds <= {*SEQUENCES, *TEXTS}):
            return PLAIN  # this fails, so later uses of its result are not reported too
        return self._letter(value, result) if kinds == {Kind.TEXT} else result

    def store(self, value: Value, index: Value, node: Node) -> None:
        if type(index) is not Slice and self.watches(value):
            self.note(value, Operation.STORE, node, **asked_for(index))

    def attribute(self, value: Value, name: str, node: Node | Span) -> None:
        self.note(value, Operation.ATTRIBUTE, node, name=name)

    def method(self, receiver: Value, name: str, args: Args, at: Span | None = None) -> bool:
        place = at or args.node
        if name == "join" and type(receiver) is Str:
            self.needed(args.first, Need.TEXTS, "join", place)
        if name in ("format", "format_map"):
            self._fill_in(receiver, name, args)
        if not self.watches(receiver):
            return False
        dicts = [each for each in present(receiver) if type(each) is Map]
        if not (dicts and name in ("get", "pop") and args.positional):
            self.attribute(receiver, name, place)
            if name in ("update", "setdefault"):
                self.may_get_any_key(receiver)
            return False
        may_miss = name == "get" or len(args.positional) > 1
        operation = Operation.LOOK_UP if may_miss else Operation.SUBSCRIPT
        self.note(receiver, operation, place, **asked_for(args.first))
        return not any(known_text(args.first) in each.entries for each in dicts)

    def _fill_in(self, template: Value, method: str, args: Args) -> None:
        """`"{table}".format(**pulled)` takes the field `table`."""
        given = [keyword.arg for keyword in getattr(args.node, "keywords", ())]
        call, fields = self._last_spread or (None, PLAIN)
        if method == "format_map":
            fields = args.first
        elif call is not args.node or given.count(None) != 1:
            return
        for name in _names_in(known_text(template) or "") if self.watches(fields) else ():
            if name not in given:
                self.note(fields, Operation.SUBSCRIPT, args.node, **asked_for(Str(name)))

    def function(self, name: str, args: Args) -> None:
        if name in _TYPE_TESTS:
            self.note(args.first, Operation.TEST_TYPE, args.node)
            return
        need = self.world.it.catalog.need_of(name)
        if need is None or not args.positional:
            return
        if need is Need.JSON_VALUE:
            given = [] if {"default", "cls"} & args.keywords.keys() else self._written(args.first)
        elif need in (Need.COMPARABLE, Need.NUMBERS) and len(args.values()) > 1:
            given = []
            if need is Need.COMPARABLE and not args.keywords:
                self.operator("<", args.first, args.positional[1], args.node)
        else:
            given = args.positional[: None if need is Need.PATH and "join" in name else 1]
        for value in given:
            if need in (Need.TEXT, Need.JSON_TEXT):
                self._watch_gathered(value)
            self.needed(value, need, name.removeprefix("builtins."), args.node)

    def _watch_gathered(self, value: Value) -> None:
        """Watch a list that the reader has filled with pulled values, as if it were pulled."""
        items = parts(value) if type(value) is Seq and not self.watches(value) else ()
        for origin in (origin for item in items for origin in self.origins(item)):
            if not origin.path:
                self.add(value, origin)

    def _written(self, value: Value) -> list[Value]:
        """The pulled values that `json.dumps` meets, which may sit in a dict of the reader's."""
        inside = walk([value])
        mere_options = {each for one in inside if type(one) is OneOf for each in one.options}
        return [each for each in inside if each not in mere_options and _may_not_be_json(each)]

    def needed(self, value: Value, need: Need, name: str, node: Node | Span) -> None:
        self.note(value, Operation.ARGUMENT, node, name=name, need=need)
        # Pulled values that the reader, or the DAG, has put into a list of its own.
        own_items = value.items if type(value) is Seq and not self.watches(value) else ()
        for item in own_items if need in _NEEDS_OF_ITEMS else ():
            self.needed(item, _NEEDS_OF_ITEMS[need], name, node)

    def spread(self, value: Value, node: Node) -> None:
        self._last_spread = node.parent.parent, value
        self.needed(value, Need.MAPPING, "**", node)

    def copied(self, original: Value, copy: Value) -> None:
        for origin in self.origins(original)[:1]:
            self.add(copy, origin)

    def formatted(self, value: Value, spec: str, node: Node) -> None:
        if spec.endswith(_NUMBER_FORMATS) and Kind.DATE not in kinds_of(value):
            self.needed(value, Need.NUMBER, f":{spec}", node)

    def operator(self, op: str, left: Value, right: Value, node: Node | Span) -> None:
        if op in ("in", "not in"):
            self._membership(left, right, node)
            return
        if not (self.watches(left) or self.watches(right)):
            return
        for value, other, reflected in ((left, right, False), (right, left, True)):
            if op in _EQUALITY and is_none(other):
                self.note(value, Operation.TEST_NONE, node)
            elif self.watches(value):
                literal = literal_of(other.origin) if type(other) is Str else None
                more = {"operand": kinds_of(other), "reflected": reflected, "literal": literal}
                self.note(value, Operation.OPERATOR, node, name=op, **more)

    def _membership(self, member: Value, container: Value, node: Node | Span) -> None:
        if is_watched := self.watches(container):
            self.note(container, Operation.CONTAINS, node, **asked_for(member))
        if is_none(member) or (self.watches(member) and not is_watched):
            for each in present(container):
                for item in each.items if type(each) is Seq else ():
                    self.operator("==", member, item, node)

    def unpack(self, value: Value, target: Node) -> None:
        starred = any(type(each) is nodes.Starred for each in target.elts)
        self.note(value, Operation.UNPACK, target, targets=None if starred else len(target.elts))

    def iterate(self, value: Value, items: Items, node: Node | Span) -> Items:
        if not self.watches(value):
            return items
        self.note(value, Operation.ITERATE, node)
        kinds = kinds_of(*present(self.without_fallback(value)))
        if kinds == (Kind.TEXT,):
            certain = [self._letter(value, each) for each in items.certain]
            return items._replace(certain=certain, rest=items.rest and self._letter(value, PLAIN))
        for origin in self.origins(value) if kinds == (Kind.DICT,) else ():
            for key in items.certain:
                self.add(key, origin.inside(ANY_ITEM))
        return items

    def _letter(self, text: Value, result: Value) -> Value:
        """A mistaken loop over text gives letters. Watch them, as only their use fails."""
        origin = self.origins(text)[0]
        if origin.rendered_from and origin.rendered_from.present != (Kind.TEXT,):
            return result  # here the template is at fault
        letter = Str(result.text if type(result) is Str else HOLE)
        self.add(letter, origin.inside(ANY_ITEM))
        return letter

    def truth(self, value: Value, node: Node | Span) -> None:
        # What a library function does with its argument is a test, but not one that can fail.
        if self.watches(value):
            more = {"subject": ValueType()} if type(node) is nodes.Call else {}
            self.note(value, Operation.TEST_TRUTH, node, **more)


def _names_in(template: str) -> list[str]:
    try:
        fields = [field or "" for _, field, _, _ in Formatter().parse(template)]
    except ValueError:
        return []
    return [field for field in fields if field.isidentifier()]


def _may_not_be_json(value: Value) -> bool:
    return not {Kind.LAZY, Kind.SET, Kind.FRAME, Kind.DATE}.isdisjoint(kinds_of(value))


def asked_for(index: Value) -> dict[str, Any]:
    is_number = type(index) is Const and type(index.value) in (int, float)
    name = str(index.value) if type(index) is Const and is_number else known_text(index)
    literal = literal_of(index.origin) if type(index) is Str else None
    written = literal if literal and literal.text == name else None
    return {"name": name, "operand": kinds_of(index), "literal": written}
