"""`functools.singledispatch`: the type of an argument chooses among several functions."""

from functools import partial

from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.objects import classes
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import join_all
from xcomlint.interp.values.kinds import PLAIN, Bound, Data, External, Function, Instance, Value
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node


class Dispatcher(Special):
    def __init__(self, default: Value, is_method: bool) -> None:
        self.default = default
        self.is_method = is_method
        self.by_type: tuple[tuple[Value, Value], ...] = ()

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        return self._register(it, args) if name == "register" else PLAIN

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        return Builtin(partial(self.call_method, it, name), self)

    def _register(self, it: Machine, args: Args) -> Value:
        wanted, function = args.first, args.get(1)
        if type(wanted) is Function:
            types = (it.evaluate(each) for _, each in signature_of(wanted.node).annotations)
            wanted, function = next(types, PLAIN), wanted
        if function is None:
            return Bound(self.attribute(it, "register", args.node), [wanted], {})
        self.by_type += ((wanted, function),)
        return function

    def bound_to(self, instance: Instance) -> Value:
        return Bound(self, [instance], {})

    def call(self, it: Machine, args: Args) -> Value:
        owner = args.first if self.is_method and type(args.first) is Instance else None
        given = args.without_first() if owner else args

        def run(function: Value) -> Value:
            if owner:
                function = classes.bind(it, function, owner, args.node)
            elif type(function) is Function and function.style == "classmethod":
                function = Bound(function, [function.owner or PLAIN], {})
            return it.call(function, given)

        functions = self._candidates(it, given.first, args.node)
        if len(functions) == 1:
            return run(functions[0])
        return join_all([it.maybe(args.node, partial(run, each)) for each in functions])

    def _candidates(self, it: Machine, value: Value, node: Node) -> list[Value]:
        fits = [(_is_of(it, value, wanted, node), function) for wanted, function in self.by_type]
        sure = [function for holds, function in fits if holds]
        return sure or [*(function for holds, function in fits if holds is None), self.default]


def _is_of(it: Machine, value: Value, wanted: Value, node: Node) -> bool | None:
    """Through `isinstance`, so that it counts as a test of a pulled value's type."""
    holds = it.truth(it.call(it.external("builtins.isinstance"), Args(node, [value, wanted])), node)
    table = it.catalog.named(wanted.name) if type(wanted) is External else None
    return (type(value) is Data and value.table is table) or holds


DISPATCH: dict[str, Implementation] = {
    "functools.singledispatch": lambda it, args: Dispatcher(args.first, is_method=False),
    "functools.singledispatchmethod": lambda it, args: Dispatcher(args.first, is_method=True),
}
