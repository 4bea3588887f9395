"""The parts of the standard library whose exact result can decide which tasks there are."""

import itertools
import math
import re
import string
import textwrap
from collections.abc import Callable

from xcomlint import limits
from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.objects import fields, instances, modules
from xcomlint.interp.objects.managers import ExitStack
from xcomlint.interp.payload.call_sizes import is_few
from xcomlint.interp.payload.value_sizes import bounded, bulk_of
from xcomlint.interp.stdlib import containers, mappings, named_tuples
from xcomlint.interp.stdlib.builtins import BUILTINS, for_each
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join_all, known_int, known_text
from xcomlint.interp.values.kinds import (
    NEVER,
    NONE,
    PLAIN,
    UNKNOWN,
    Bound,
    Function,
    Instance,
    Items,
    Map,
    Seq,
    Str,
    Value,
)
from xcomlint.model.names import HOLE

CONSTANTS: dict[str, str | float] = {
    f"string.{name}": getattr(string, name)
    for name in ("ascii_lowercase", "ascii_uppercase", "digits")
}
CONSTANTS |= {"os.sep": "/", "os.path.sep": "/", "os.pardir": ".."}
CONSTANTS |= dict.fromkeys(("math.nan", "numpy.nan", "numpy.NaN"), math.nan)
CONSTANTS |= dict.fromkeys(("math.inf", "numpy.inf"), math.inf)

# A user's pattern could take for ever; these, of one repeated character class, cannot.
_SIMPLE_PATTERN = re.compile(r"(\[[^\]]+\]|\\.|[^\\\[(])\+?")


def _partial(it: Machine, args: Args) -> Value:
    bound = Bound(args.first, args.positional[1:], args.keywords)
    bound.more = args.more_keywords or args.more_positional
    return bound


def _wraps(it: Machine, args: Args) -> Value:
    def rename(given: Args) -> Value:
        if type(given.first) is Function and type(args.first) is Function:
            given.first.name = args.first.name
        return given.first

    return Builtin(rename)


def _reduce(it: Machine, args: Args) -> Value:
    items = it.iterate(args.get(1) or PLAIN, args.node)
    start, *others = [*args.positional[2:3], *items.certain] or [items.rest or PLAIN]
    results = [start]

    def step(item: Value) -> None:
        results.append(it.call(args.first, Args(args.node, [results[-1], item])))

    for_each(it, it.collect(items._replace(certain=others)), args.node, step)
    return join_all(results[-2:]) if items.rest else results[-1]


def _chain(it: Machine, args: Args) -> Value:
    parts = it.collect(Items(args.positional, args.more_positional, open=True))
    return _flatten(it, Args(args.node, [parts]))


def _flatten(it: Machine, args: Args) -> Value:
    result = Seq("iterator", [], it.region, args.node)
    for_each(
        it,
        args.first,
        args.node,
        lambda part: containers.extend(it, result, it.iterate(part, args.node)),
    )
    return result


def _product(it: Machine, args: Args) -> Value:
    each = [it.iterate(value, args.node) for value in args.positional]
    if args.keywords or any(items.rest for items in each):
        row = it.new_list((containers.element_of(it.collect(items)) for items in each), "tuple")
        return it.collect(Items([], row, open=True), "iterator", args.node)
    result = Seq("iterator", [], it.region, args.node)
    for values in itertools.product(*(items.certain for items in each)):
        it.step(args.node)
        containers.append(it, result, it.new_list(values, "tuple"))
    return result


def _pairwise(it: Machine, args: Args) -> Value | None:
    items = it.iterate(args.first, args.node)
    pairs = (it.new_list(pair, "tuple") for pair in itertools.pairwise(items.certain))
    return None if items.rest else it.new_list(pairs, "iterator")


def _islice(it: Machine, args: Args) -> Value:
    seq, count = it.collect(it.iterate(args.first, args.node), "iterator"), args.get(1) or NONE
    if len(args.positional) == 2 and seq.rest is None and (stop := known_int(count)) is not None:
        return it.new_list(seq.items[:stop], "iterator")
    containers.blur(seq)
    return bounded(it, seq, args.node) if len(args.positional) == 2 and is_few(it, count) else seq


def _group_by(it: Machine, args: Args) -> Value:
    rows = it.collect(it.iterate(args.first, args.node), "iterator")
    containers.blur(rows)
    group = it.new_list((PLAIN, rows), "tuple")
    bulk = rows.bulk and rows.bulk._replace(grouped=True)
    return it.collect(Items([], group, rows.open, bulk), "iterator", args.node)


def _default_dict(it: Machine, args: Args) -> Value:
    mapping = Map({}, it.region)
    mappings.fill(it, mapping, Args(args.node, args.positional[1:], args.keywords))
    mapping.factory = args.get(0)
    return mapping


def _as_dict(it: Machine, args: Args) -> Value:
    value = args.first
    return Map(dict(value.attributes.items()), it.region) if type(value) is Instance else value


def _copy(it: Machine, args: Args) -> Value:
    value = args.first
    if type(value) is Instance:
        return instances.copy_of(it, value)
    return (
        it.call_method(value, "copy", Args(args.node)) if isinstance(value, (Seq, Map)) else value
    )


def _deep_copy(it: Machine, args: Args) -> Value:
    clones: dict[Value, Value] = {}

    def cloned(value: Value) -> Value:
        if type(value) is Instance and value not in clones:
            clone = clones[value] = instances.copy_of(it, value)
            for name, each in () if clone is value else value.attributes.items():
                clone.attributes[name] = deep_copy(it, each, None, cloned)
        return clones.get(value, value)

    made = deep_copy(it, args.first, None, cloned)
    if it.watcher:
        it.watcher.copied(args.first, made)
    return made


def _text_function(function: Callable[[str], str]) -> Implementation:
    def run(it: Machine, args: Args) -> Value:
        text = args.first
        return Str(function(text.text), text.origin, text.embedded) if type(text) is Str else text

    return run


def _substitute(it: Machine, args: Args) -> Value:
    pattern, replacement, text = (known_text(args.get(position)) for position in range(3))
    plain = len(args.values()) == 3 and replacement is not None and "\\" not in replacement
    if plain and pattern and text is not None and _SIMPLE_PATTERN.fullmatch(pattern):
        try:
            if len(text) * len(replacement or "") <= limits.TEXT_LENGTH:
                return Str(re.sub(pattern, replacement or "", text))
        except re.error:
            it.possible_errors += 1
    return Str(HOLE, None, tuple(filter(bulk_of, args.positional[2:3])))


def _import_module(it: Machine, args: Args) -> Value:
    name = known_text(args.first)
    return modules.import_module(it, name) if name and name[0] != "." else UNKNOWN


def _gather(it: Machine, args: Args) -> Value:
    return it.collect(
        Items(args.positional, args.more_positional, open=args.more_positional is not None)
    )


def _shift(op: str) -> Implementation:
    return lambda it, args: it.host.shift(op, args.first, args.get(1) or PLAIN, args.node)


def _exit(it: Machine, args: Args) -> Value:
    it.host.raised(args.node)
    return NEVER if it.in_task else NONE


def _shuffle(it: Machine, args: Args) -> Value:
    if type(args.first) is Seq:
        containers.blur(args.first)
    return PLAIN


def _add_in_order(it: Machine, args: Args) -> Value:
    """A heap or a sorted list is mostly kept to its top few, so it does not grow with a loop."""
    if type(args.first) is Seq:
        containers.grow(args.first, args.get(1) or PLAIN, [])
    return _shuffle(it, args)


STDLIB: dict[str, Implementation] = {
    "functools.partial": _partial,
    "functools.wraps": _wraps,
    "functools.reduce": _reduce,
    "itertools.chain": _chain,
    "itertools.chain.from_iterable": _flatten,
    "itertools.product": _product,
    "itertools.pairwise": _pairwise,
    "itertools.groupby": _group_by,
    "itertools.islice": _islice,
    "collections.namedtuple": named_tuples.define,
    "collections.defaultdict": _default_dict,
    "collections.OrderedDict": BUILTINS["builtins.dict"],
    "dataclasses.field": fields.declare,
    "dataclasses.asdict": _as_dict,
    "contextlib.ExitStack": lambda it, args: ExitStack(),
    "copy.copy": _copy,
    "copy.deepcopy": _deep_copy,
    "textwrap.dedent": _text_function(textwrap.dedent),
    "inspect.cleandoc": _text_function(str.strip),
    "re.sub": _substitute,
    "importlib.import_module": _import_module,
    "asyncio.gather": _gather,
    "operator.rshift": _shift(">>"),
    "operator.lshift": _shift("<<"),
    **dict.fromkeys(("sys.exit", "builtins.exit", "builtins.quit"), _exit),
    **dict.fromkeys(("random.shuffle", "heapq.heapify", "heapq.heappop"), _shuffle),
    **dict.fromkeys(("heapq.heappush", "heapq.heappushpop", "heapq.heapreplace"), _add_in_order),
    **{f"bisect.insort{side}": _add_in_order for side in ("", "_left", "_right")},
    "typing.cast": lambda it, args: args.get(1) or PLAIN,
}
