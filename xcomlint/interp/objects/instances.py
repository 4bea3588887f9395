"""Changing and copying the instances of the project's classes."""

import copy

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects.classes import find, inherits, look_up
from xcomlint.interp.objects.fields import Declared
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.changes import overwritten
from xcomlint.interp.values.joins import join, known_text
from xcomlint.interp.values.kinds import PLAIN, Const, Function, Instance, Map, Str, Value
from xcomlint.source.tree import Node


def set_attribute(it: Machine, instance: Instance, name: str, value: Value, node: Node) -> None:
    if it.in_task and (method := find(instance.cls, "__setattr__")):
        it.call(method, Args(node, [instance, Str(name), value]))
    if name == "__dict__":
        Attributes(instance).call_method(it, "update", Args(node, [value]))
        return
    found = find(instance.cls, name)
    if type(found) is Function and found.setter:
        it.call(found.setter, Args(node, [instance, value]))
        if not isinstance(instance.native, Special):  # the host reads its objects' attributes
            return
    value = _store(it, instance, name, value)
    if isinstance(instance.native, Special):
        instance.native.set_attribute(it, name, value, node)


def delete_attribute(it: Machine, instance: Instance, name: str) -> None:
    if not it.region.beyond(instance.region):
        instance.attributes.pop(name, None)


def _store(it: Machine, instance: Instance, name: str, value: Value) -> Value:
    earlier = _held(it, instance, name) if it.region is not instance.region else None
    instance.attributes[name] = value = overwritten(it, instance, earlier, value)
    return value


def _held(it: Machine, instance: Instance, name: str) -> Value | None:
    """The value of an attribute, which until it is set is its class's."""
    found = instance.attributes.get(name)
    if found is None and isinstance(found := look_up(it, instance.cls, name), (Function, Declared)):
        return None
    return found


def set_unknown_attributes(it: Machine, instance: Instance) -> None:
    """The code sets attributes whose names we cannot tell, so no constant is sure any longer."""
    instance.hand_out()
    if isinstance(instance.native, Special):  # the host reads its objects' attributes
        return
    shared = (name for each in instance.cls.lineage for name in each.names if name[0] != "_")
    for name in dict.fromkeys([*instance.attributes, *shared]):
        earlier = _held(it, instance, name)
        if isinstance(earlier, (Str, Const)):
            instance.attributes[name] = join(earlier, PLAIN)


def copy_of(it: Machine, instance: Instance) -> Instance:
    """The host's objects and the members of an Enum stay themselves."""
    if isinstance(instance.native, Special) or inherits(instance.cls, "Enum"):
        return instance
    clone = copy.copy(instance)
    clone.region, clone.attributes = it.region, dict(instance.attributes)
    return clone


class Attributes(Special):
    """The `__dict__` of an instance, as far as code stores through it."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance

    def set_item(self, it: Machine, index: Value, value: Value, node: Node) -> None:
        if name := known_text(index):
            _store(it, self.instance, name, value)
        else:
            set_unknown_attributes(it, self.instance)

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        given = it.call(it.external("builtins.dict"), args) if name == "update" else None
        if type(given) is Map:
            for key, value in given.entries.items():
                self.set_item(it, Str(str(key)), value, args.node)
            if given.rest or given.maybe:
                set_unknown_attributes(it, self.instance)
        return PLAIN
