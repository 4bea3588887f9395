"""Calling every kind of value."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import classes, functions, missing_attributes
from xcomlint.interp.payload import data_access, library, unknown_objects
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib import mappings, sequences, strings
from xcomlint.interp.stdlib.builtins import BUILTINS
from xcomlint.interp.stdlib.dispatch import DISPATCH
from xcomlint.interp.stdlib.files import FILE_FUNCTIONS
from xcomlint.interp.stdlib.pools import POOLS
from xcomlint.interp.stdlib.reflection import REFLECTION
from xcomlint.interp.stdlib.registry import STDLIB
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import is_unknown, known_text, present
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    Bound,
    Class,
    Const,
    Data,
    External,
    Function,
    Instance,
    Map,
    OneOf,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE

_IMPLEMENTED = BUILTINS | REFLECTION | STDLIB | POOLS | FILE_FUNCTIONS | DISPATCH
_LOOK_AT_TYPE_ONLY = ("isinstance", "print", "getattr", "hasattr", "setattr", "type", "callable")
_TAKE_ANYTHING = {f"builtins.{name}" for name in (*_LOOK_AT_TYPE_ONLY, "str", "repr", "bool")}


def call(it: Machine, callee: Value, args: Args) -> Value:
    if type(callee) is External:
        return _call_external(it, callee.name, args)
    if type(callee) is Function:
        return functions.call(it, callee, args)
    if isinstance(callee, Special):
        return callee.call(it, args)
    if type(callee) is Bound:
        args = args.after(callee.positional, callee.keywords)
        args.more_keywords = args.more_keywords or callee.more
        return call(it, callee.callee, args)
    if type(callee) is Builtin:
        return callee.run(args)
    if type(callee) is Class:
        return classes.instantiate(it, callee, args)
    if type(callee) is OneOf:
        taken_over = it.host.call_one_of(present(callee), args)
        return taken_over or it.each(callee, args.node, lambda option: call(it, option, args))
    if isinstance(callee, (Instance, Data)):
        return call_method(it, callee, "__call__", args)
    return functions.call_unseen(it, _callee_text(args), args, trusted=callee is PLAIN)


def _callee_text(args: Args) -> str:
    function = getattr(args.node, "func", None)
    return str(getattr(function, "attrname", None) or getattr(function, "name", "a function"))


def _call_external(it: Machine, name: str, args: Args) -> Value:
    if it.watcher:
        it.watcher.function(name, args)
    implementation = _IMPLEMENTED.get(name)
    rule = it.catalog.function(name)
    if not it.in_task and type(text := args.get(0)) is Str and it.host.is_template(text.raw_text):
        it.host.template_given(name, text, args.node)
    if (implementation or rule) and name not in _TAKE_ANYTHING:
        args.positional = [
            each.handed_to(it, name, args.node) if isinstance(each, Special) else each
            for each in args.positional
        ]
    if implementation and (result := implementation(it, args)) is not None:
        return result
    if rule and (rule.returns != "unknown" or rule.secret_name or rule.fills):
        it.possible_errors += 1
        return library.apply_rule(it, rule, None, args)
    trusted = it.catalog.is_trusted(name)
    if not trusted and name.count(".") > 1:
        # It may be a method of an object that a module we cannot see has made.
        result = unknown_objects.by_method_name(it, PLAIN, name.rpartition(".")[2], args)
        if result is not None:
            return result
    return functions.call_unseen(it, name, args, trusted=trusted)


def call_method(it: Machine, receiver: Value, name: str, args: Args) -> Value:
    if name == "replace" and type(args.first) is Data and args.first.table.facts.secret:
        return Str(HOLE)  # the secret is masked
    if type(receiver) is Data:
        it.possible_errors += 1
        found = data_access.call_member(it, receiver, name, args)
        if found is None or found is PLAIN:
            return unknown_objects.call_method(
                it, receiver if is_unknown(receiver) else PLAIN, name, args
            )
        return found
    if type(receiver) is Str:
        if (
            name == "split"
            and known_text(args.get(0)) == ","
            and it.host.is_template(receiver.text)
        ):
            it.host.template_given("str.split", receiver, args.node)
        return strings.call_method(it, receiver, name, args)
    if type(receiver) is Seq:
        return sequences.call_method(it, receiver, name, args)
    if type(receiver) is Map:
        return mappings.call_method(it, receiver, name, args)
    if isinstance(receiver, Special):
        return _call_special(it, receiver, name, args)
    if isinstance(receiver, Unknown):
        return unknown_objects.call_method(it, receiver, name, args)
    if type(receiver) is OneOf:
        return it.each(receiver, args.node, lambda option: call_method(it, option, name, args))
    if type(receiver) is Instance:
        own = classes.own_attribute(it, receiver, name, args.node)
        own = own or missing_attributes.of_instance(it, receiver, name, args.node)
        return call(it, own, args) if own else _call_inherited(it, receiver, name, args)
    if type(receiver) is Class and (inherited := it.host.call_inherited(receiver, name, args)):
        return inherited
    if type(receiver) is Function and not (it.in_task or receiver.wrapper):
        it.host.lacks_method(receiver, name, args)
    if type(receiver) is Const:
        return PLAIN
    if name == "__init__" and type(receiver) is External and type(args.first) is Instance:
        instance = args.positional.pop(0)
        assert type(instance) is Instance
        classes.initialise_base(it, instance, receiver, args)
        return NONE
    return call(it, it.attribute(receiver, name, args.node), args)


def _call_special(it: Machine, receiver: Special, name: str, args: Args) -> Value:
    if name not in ("__enter__", "__exit__") or type(receiver) is classes.Super:
        return receiver.call_method(it, name, args)
    if name == "__enter__":
        return receiver.enter(it, args.node)
    receiver.exit(it, args.node)
    return NONE


def _call_inherited(it: Machine, instance: Instance, name: str, args: Args) -> Value:
    native = classes.native_of(it, instance)
    if instance.cls.fields and name in it.catalog.words.record_methods:
        return Map(dict(instance.attributes.items()), it.region)
    return call_method(it, native, name, args)
