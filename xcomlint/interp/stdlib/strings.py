"""Building strings and calling their methods, with holes for the unknown parts."""

import re
from string import Formatter
from typing import Any

from xcomlint import limits
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload import data_access
from xcomlint.interp.payload.call_sizes import is_short_slice
from xcomlint.interp.payload.value_sizes import SCALARS_PER_ITEM, bulk_of, mark_parsed
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import NO_KEY, constant, key_of, known_text, present
from xcomlint.interp.values.kinds import (
    PLAIN,
    Const,
    Data,
    Instance,
    Items,
    OneOf,
    Seq,
    Slice,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE
from xcomlint.model.payload import PayloadKind
from xcomlint.source.tree import Node

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([-+ #0]*\d{0,3}(?:\.\d{1,3})?[a-zA-Z%])")
_CHARACTERS_PER_STEP = 10_000
_LARGE_WIDTH = re.compile(r"\d{4}")

# These give a right pattern even when the string has holes.
_KEEP_HOLES = {"lower", "upper", "casefold", "strip", "lstrip", "rstrip", "replace"}
_GIVE_TEXT = {"title", "capitalize", "swapcase", "removeprefix", "removesuffix", "zfill"}
_GIVE_TEXT |= {"ljust", "rjust", "center"}
_GIVE_LIST = {"split", "rsplit", "splitlines", "partition", "rpartition"}
_GIVE_SCALAR = {"startswith", "endswith", "find", "rfind", "index", "count", "isdigit", "isalpha"}
_GIVE_SCALAR |= {"isalnum", "islower", "isupper", "isnumeric", "isidentifier"}
_NEED_WHOLE_TEXT = _GIVE_TEXT | _GIVE_LIST | _GIVE_SCALAR


def text_of(it: Machine, value: Value, node: Node) -> Str:
    """What `str(value)` gives."""
    if type(value) is Str:
        return value
    if type(value) is Const:
        return Str(str(value.value))
    if isinstance(value, Special):
        return value.text(it, node)
    if type(value) is Data and value.text and value.table.facts.shape != "object":
        return Str(value.text, None, (value,) if value.bulk else ())
    if type(value) is Instance and "__str__" in value.cls.names:
        return text_of(it, it.call_method(value, "__str__", Args(node)), node)
    if type(value) is OneOf:
        with it.trying_options():
            texts = [text_of(it, option, node) for option in present(value)]
        embedded = tuple(part for text in texts for part in text.embedded)
        return Str(HOLE, None, embedded)
    return Str(HOLE, None, (value,) if _prints_its_contents(value) else ())


def _prints_its_contents(value: Value) -> bool:
    """A frame prints its first and last rows, and an object such as a connection its name."""
    if type(value) is Data:
        facts = value.table.facts
        return facts.kind != PayloadKind.FRAME and not (facts.secret and facts.shape == "object")
    return not isinstance(value, Unknown)


def concatenate(it: Machine, pieces: list[Str], node: Node) -> Str:
    texts: list[str] = []
    held: list[Value] = []
    for piece in pieces:
        texts.append(piece.raw_text)
        held += piece.embedded
    embedded = tuple(dict.fromkeys(held))[: limits.EMBEDDED_VALUES] if held else ()
    if (length := sum(map(len, texts))) >= _CHARACTERS_PER_STEP:
        texts = [piece.text for piece in pieces]  # a look at each, since they set the cost
        if length > limits.TEXT_LENGTH:
            return Str(HOLE, node, embedded)
        it.step(node, length // _CHARACTERS_PER_STEP)
    text = "".join(texts)
    if it.host.is_template(text):
        templates = (piece.origin for piece in pieces if it.host.is_template(piece.raw_text))
        node = next(filter(None, templates), node)
    it.recorder.joined(joined := Str(text, node, embedded), pieces)
    return joined


def formatted(it: Machine, value: Value, conversion: str | None, spec: str, node: Node) -> Str:
    """One field of an f-string or of `str.format`."""
    if not spec and conversion in (None, "s"):
        return it.text_of(value, node)
    plain = key_of(value)
    if isinstance(value, (Const, Str)) and plain is not NO_KEY and not _LARGE_WIDTH.search(spec):
        try:
            return Str(format(Formatter().convert_field(plain, conversion), spec))
        except (TypeError, ValueError, OverflowError):
            return Str(HOLE)
    if isinstance(value, Special) and spec and conversion is None:
        value.handed_to(it, "format", node)
    return Str(HOLE, None, it.text_of(value, node).embedded)


def percent_format(it: Machine, template: Str, operand: Value, node: Node) -> Str:
    is_tuple = type(operand) is Seq and operand.kind == "tuple"
    pending = list(operand.items) if type(operand) is Seq and is_tuple else [operand]
    pieces, position = [], 0
    for field in _PERCENT_FIELD.finditer(template.text):
        pieces.append(Str(template.text[position : field.start()], template.origin))
        position = field.end()
        name, spec = field.groups()
        if spec == "%":
            pieces.append(Str("%"))
            continue
        value = it.item(operand, Str(name), node) if name else pending.pop(0) if pending else PLAIN
        pieces.append(it.text_of(value, node) if spec == "s" else _percent_field(spec, value))
    pieces.append(Str(template.text[position:], template.origin, template.embedded))
    return concatenate(it, pieces, template.origin or node)


def _percent_field(spec: str, value: Value) -> Str:
    plain = key_of(value) if isinstance(value, (Const, Str)) else NO_KEY
    try:
        return Str(HOLE if plain is NO_KEY else f"%{spec}" % (plain,))
    except (TypeError, ValueError, OverflowError):
        return Str(HOLE)


def _format_method(it: Machine, template: Str, args: Args) -> Str:
    try:
        fields = list(Formatter().parse(template.text))
    except ValueError:
        return Str(HOLE)
    pieces, automatic = [Str("", None, template.embedded)], 0
    for literal, field, spec, conversion in fields:
        pieces.append(Str(literal))
        if field is None:
            continue
        if not field:
            field, automatic = str(automatic), automatic + 1
        value = args.get(int(field) if field.isdecimal() else None, field) or PLAIN
        pieces.append(formatted(it, value, conversion, spec or "", args.node))
    return concatenate(it, pieces, template.origin or args.node)


def _join_method(it: Machine, separator: Str, args: Args) -> Str:
    if any(type(each) is Data and each.table.facts.role == "part" for each in present(args.first)):
        return Str(HOLE)  # its items are strings, such as ids, and no records
    items = it.iterate(args.first, args.node)
    pieces = [piece for item in items.certain for piece in (separator, it.text_of(item, args.node))]
    if items.rest:
        pieces += [Str(""), Str(HOLE, None, (it.collect(items),))]
    return concatenate(it, pieces[1:], args.node)


def call_method(it: Machine, receiver: Str, name: str, args: Args) -> Value:
    node = args.node
    if name == "format":
        return _format_method(it, receiver, args)
    if name == "join":
        return _join_method(it, receiver, args)
    if name in _GIVE_LIST:
        mark_parsed(receiver)
    if bulk := receiver.embedded and bulk_of(receiver):
        return (
            data_access.call_member(it, Data(it.catalog.type("text"), node, bulk), name, args)
            or PLAIN
        )
    plain: list[Any] = [key_of(value) for value in args.positional]
    options: dict[str, Any] = {key: key_of(value) for key, value in args.keywords.items()}
    known = name in _KEEP_HOLES or (receiver.known and name in _NEED_WHOLE_TEXT)
    if known and NO_KEY not in (*plain, *options.values()) and _stays_short(receiver, name, plain):
        it.step(node, len(receiver.text) // _CHARACTERS_PER_STEP)
        try:
            return _result(it, getattr(receiver.text, name)(*plain, **options), receiver)
        except (TypeError, ValueError, OverflowError):
            it.possible_errors += 1
    if name == "replace" and len(args.positional) == 2 and known_text(args.first):
        new = it.text_of(args.positional[1], node)
        if not new.known:
            changed = call_method(it, receiver, name, Args(node, [args.first, Str("\0")]))
            text = it.text_of(changed, node).text.replace("\0", HOLE)
            return Str(text, receiver.origin, receiver.embedded + new.embedded)
    if name in _GIVE_LIST:
        return it.collect(Items([], Str(HOLE), open=True))
    if name == "encode":
        encoded = it.small(node, "bytes")
        encoded.packed = receiver
        return encoded
    return it.small(node) if name in _GIVE_SCALAR else Str(HOLE)


def _stays_short(receiver: Str, name: str, plain: list[Any]) -> bool:
    if name == "replace" and len(plain) > 1 and all(isinstance(each, str) for each in plain[:2]):
        growth = receiver.text.count(plain[0]) * len(plain[1])
        return len(receiver.text) + growth <= limits.TEXT_LENGTH
    return not any(isinstance(each, int) and each > limits.TEXT_LENGTH for each in plain)


def _result(it: Machine, result: object, receiver: Str) -> Value:
    if isinstance(result, str):
        return Str(result, receiver.origin, receiver.embedded)
    if isinstance(result, (list, tuple)):
        if len(result) > limits.COLLECTION_ITEMS:
            return it.collect(Items([], Str(HOLE), open=True))
        it.step(receiver.origin, len(result) // 10)
        return it.new_list((Str(part, receiver.origin) for part in result), type(result).__name__)
    return constant(result)


def python_slice(index: Slice) -> slice | None:
    bounds = [key_of(bound) for bound in (index.lower, index.upper, index.step)]
    usable = all(bound is None or isinstance(bound, int) for bound in bounds) and bounds[2] != 0
    return slice(*bounds) if usable else None


def item(it: Machine, receiver: Str, index: Value) -> Value:
    key = python_slice(index) if type(index) is Slice else key_of(index)
    if receiver.known and isinstance(key, (int, slice)):
        try:
            return Str(receiver.text[key], receiver.origin)
        except IndexError:
            it.possible_errors += 1
    if type(index) is Slice and not is_short_slice(it, index, SCALARS_PER_ITEM):
        return Str(HOLE, None, receiver.embedded)
    return Str(HOLE)
