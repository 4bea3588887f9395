"""Python's built-in functions on objects, types and namespaces."""

from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.objects import access, classes, instances
from xcomlint.interp.objects.modules import global_named
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib.type_tests import is_instance
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join, known_text, verdict
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    UNKNOWN,
    Bound,
    Class,
    Const,
    Function,
    Instance,
    Map,
    Module,
    Scope,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node


def _getattr(it: Machine, args: Args) -> Value:
    owner, name, default = args.first, known_text(args.get(1)), args.get(2)
    if name is None:
        if it.in_task and isinstance(owner, Special):
            owner.escape(it, "getattr", args.node)
        return owner if isinstance(owner, Unknown) else UNKNOWN
    found = it.attribute(owner, name, args.node)
    return join(default, found) if isinstance(found, Unknown) else found


def _setattr(it: Machine, args: Args) -> Value:
    if name := known_text(args.get(1)):
        access.set_attribute(it, args.first, name, args.get(2) or PLAIN, args.node)
    elif type(args.first) is Instance:
        instances.set_unknown_attributes(it, args.first)
    elif type(cls := args.first) is Class:
        for name in [name for name, each in cls.names.items() if isinstance(each, (Str, Const))]:
            cls.names[name] = join(it.recorder.read(cls, name), PLAIN)
    return NONE


def _super(it: Machine, args: Args) -> Value:
    function, scope = it.frame.function, it.frame.scope
    first = function and function.node.args.args[:1]
    instance = args.get(1) or (scope.names.get(first[0].name) if first else None)
    owner = function.owner if function else None
    after = args.first if type(args.first) is Class else owner
    if type(instance) is Class:
        return classes.SuperOfClass(instance, after)
    return classes.Super(instance, after) if type(instance) is Instance else PLAIN


class _Namespace(Special):
    """What `globals()` or `locals()` gives."""

    def __init__(self, scope: Scope, module: Module) -> None:
        self.scope = scope
        self.module = module

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        name = known_text(index) or HOLE
        return it.recorder.read(self.scope, name) or global_named(it, self.module, name) or UNKNOWN

    def set_item(self, it: Machine, index: Value, value: Value, node: Node) -> None:
        if name := known_text(index):
            it.recorder.read(self.scope, name)
            self.scope.names[name] = value

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        return self.item(it, args.first, args.node) if name == "get" else UNKNOWN


def _vars(it: Machine, args: Args) -> Value:
    owner = args.get(0)
    if type(owner) is Instance:
        owner.hand_out()  # a change to the dict changes the object
        return Map(dict(owner.attributes.items()), it.region)
    return PLAIN if owner else _Namespace(it.frame.scope, it.frame.module)


def _run_code(it: Machine, args: Args) -> Value:
    return it.call(UNKNOWN, Args(args.node, it.frame.scope.names.values()))


_BY_NAME: dict[str, Implementation] = {
    "isinstance": lambda it, args: verdict(is_instance(args.first, args.get(1) or PLAIN)),
    "callable": lambda it, args: verdict(isinstance(args.first, (Function, Bound)) or None),
    "type": lambda it, args: args.first.cls if type(args.first) is Instance else PLAIN,
    "getattr": _getattr,
    "setattr": _setattr,
    "object.__setattr__": _setattr,
    "super": _super,
    "globals": lambda it, args: _Namespace(it.frame.module.scope, it.frame.module),
    "locals": _vars,
    "vars": _vars,
    "exec": _run_code,
    "eval": lambda it, args: None if it.in_task else _run_code(it, args),
}
REFLECTION = {f"builtins.{name}": run for name, run in _BY_NAME.items()}
