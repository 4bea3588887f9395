"""Attributes, subscripts and iteration, for every kind of value."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import classes, instances, missing_attributes, modules
from xcomlint.interp.payload import data_access, library
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib import containers, mappings, sequences, strings
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import join, join_all, present
from xcomlint.interp.values.kinds import (
    PLAIN,
    UNKNOWN,
    Class,
    Const,
    Data,
    External,
    Function,
    Instance,
    Items,
    Map,
    Module,
    OneOf,
    Seq,
    Str,
    Unknown,
    Value,
)
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node


def attribute(it: Machine, value: Value, name: str, node: Node) -> Value:
    if type(value) is External:
        return it.external(f"{value.name}.{name}")
    if type(value) is Module:
        return modules.attribute(it, value, name, node)
    if type(value) is Instance:
        if name == "__dict__":
            value.hand_out()
            return instances.Attributes(value)
        own = classes.own_attribute(it, value, name, node)
        own = own or missing_attributes.of_instance(it, value, name, node)
        return own or attribute(it, classes.native_of(it, value), name, node)
    if type(value) is Data:
        return data_access.member(it, value, name, node)
    if isinstance(value, Special):
        return value.attribute(it, name, node)
    if type(value) is OneOf:
        return it.each(value, node, lambda option: attribute(it, option, name, node))
    if type(value) is Class:
        if found := classes.look_up(it, value, name):
            return classes.bind(it, found, value, node)
        if made := missing_attributes.of_class(it, value, name, node):
            return made
        if name != "__name__":
            return attribute(it, (value.foreign_bases or [PLAIN])[0], name, node)
    if isinstance(value, (Function, Class)) and name in ("__name__", "__qualname__"):
        return Str(it.recorder.ask(_name_of, value))
    if type(value) is Seq and name in value.names:
        return sequences.item(it, value, Const(value.names.index(name)), node)
    if isinstance(value, (Str, Seq, Map)):
        return Builtin(lambda args: it.call_method(value, name, args), value)
    return value if isinstance(value, Unknown) else PLAIN


def _name_of(definition: Function | Class) -> str:
    return definition.name if isinstance(definition, Function) else str(definition.node.name)


def set_attribute(it: Machine, target: Value, name: str, value: Value, node: Node) -> None:
    for each in present(target):
        if type(each) is Instance:
            instances.set_attribute(it, each, name, value, node)
        elif isinstance(each, Special):
            each.set_attribute(it, name, value, node)
        elif type(each) is Function and name == "__name__":
            it.recorder.changes(each.scope)
            each.name = it.text_of(value, node).text
        elif isinstance(each, (Class, Module)):
            holder = each if isinstance(each, Class) else each.scope
            earlier = it.recorder.read(holder, name)
            holder.names[name] = join(earlier, value) if it.region.parent else value


def item(it: Machine, value: Value, index: Value, node: Node) -> Value:
    if type(value) is Map:
        return mappings.item(it, value, index, node)
    if type(value) is Data:
        it.possible_errors += 1
        return data_access.item(it, value, index, node)
    if type(value) is Seq:
        return sequences.item(it, value, index, node)
    if isinstance(value, Special):
        return value.item(it, index, node)
    if type(value) is OneOf:
        return it.each(value, node, lambda option: item(it, option, index, node))
    if type(value) is Str:
        return strings.item(it, value, index)
    if type(value) is Instance:
        if classes.find(value.cls, "__getitem__"):
            return it.call_method(value, "__getitem__", Args(node, [index]))
        return item(it, _as_tuple(it, value) or classes.native_of(it, value), index, node)
    if type(value) is External:
        rule = it.catalog.function(f"{value.name}.__getitem__")
        if rule and value.name == "os.environ":
            it.possible_errors += 1
            return library.apply_rule(it, rule, None, Args(node, [index]))
        return value  # a generic type
    it.possible_errors += 1
    return value if isinstance(value, (Unknown, Class)) else PLAIN


def set_item(it: Machine, target: Value, index: Value, value: Value, node: Node) -> None:
    def store(each: Value) -> None:
        if type(each) is Map:
            containers.store(it, each, index, value)
        elif type(each) is Seq:
            sequences.set_item(it, each, index, value)
        elif type(each) is Data and (rule := each.table.member("__setitem__")):
            library.apply_rule(it, rule, each, Args(node, [value]))
        elif type(each) is Instance and classes.find(each.cls, "__setitem__"):
            it.call_method(each, "__setitem__", Args(node, [index, value]))
        elif type(each) is Instance and isinstance(each.native, (Seq, Map)):
            store(each.native)
        elif isinstance(each, Special):
            each.set_item(it, index, value, node)

    if type(target) is OneOf:
        it.each(target, node, store)
    else:
        store(target)


def iterate(it: Machine, value: Value, node: Node) -> Items:
    if type(value) is Seq:
        return sequences.iterate(it, value)
    if type(value) is Data:
        return data_access.iterate(it, value, node)
    if type(value) is Map:
        return mappings.iterate(it, value)
    if isinstance(value, Special):
        return value.iterate(it, node)
    if type(value) is OneOf:
        return _iterate_options(it, value, node)
    if type(value) is Str:
        if not it.in_task and it.host.is_template(value.text):
            it.host.template_given("iter", value, node)
        exact = value.known and len(value.text) <= it.max_items
        return Items([Str(each) for each in value.text]) if exact else Items([], Str(HOLE), True)
    if type(value) is Class:
        return classes.members(it, value)
    if type(value) is Instance:
        if classes.find(value.cls, "__iter__"):
            iterator = it.call_method(value, "__iter__", Args(node))
            if not any(type(each) is Instance for each in present(iterator)):
                return iterate(it, iterator, node)
            return Items([], it.call_method(iterator, "__next__", Args(node)), open=True)
        return iterate(it, _as_tuple(it, value) or classes.native_of(it, value), node)
    return Items([], value if isinstance(value, Unknown) else UNKNOWN, open=True)


def _as_tuple(it: Machine, instance: Instance) -> Seq | None:
    named_tuple = classes.inherits(instance.cls, "NamedTuple")
    return it.new_list(instance.attributes.values(), "tuple") if named_tuple else None


def _iterate_options(it: Machine, value: OneOf, node: Node) -> Items:
    with it.trying_options():
        each = [iterate(it, option, node) for option in present(value)]
    if len(each) == 1:
        return each[0]
    elements = [element for items in each for element in (*items.certain, items.rest) if element]
    bulk = next((items.bulk for items in each if items.bulk), None)
    rest = join_all(elements) if elements else None
    return Items([], rest, any(items.open for items in each), bulk)
