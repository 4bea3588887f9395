"""`__getattr__`, by which an object or a class makes up the attributes that it lacks."""

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import classes, modules
from xcomlint.interp.values.joins import join
from xcomlint.interp.values.kinds import PLAIN, Class, Instance, Map, Value
from xcomlint.source.queries import calls, find_all
from xcomlint.source.tree import Node, once_per_node


def of_instance(it: Machine, instance: Instance, name: str, node: Node) -> Value | None:
    cls = instance.cls
    if not classes.find(cls, "__getattr__"):
        return None
    # A library's base class may have the attribute, and only those of a dict are known.
    if cls.foreign_bases and (type(instance.native) is not Map or hasattr(dict, name)):
        return None
    made = modules.made_up(it, classes.look_up(it, cls, "__getattr__"), [instance], name, node)
    sets_its_own = any(_sets_unseen_attributes(each.node) for each in cls.lineage)
    return join(made, PLAIN) if sets_its_own or instance.handed_out else made


def of_class(it: Machine, cls: Class, name: str, node: Node) -> Value | None:
    if cls.metaclass is None or cls.foreign_bases:
        return None
    return modules.made_up(it, classes.look_up(it, cls.metaclass, "__getattr__"), [cls], name, node)


@once_per_node
def _sets_unseen_attributes(cls: Node) -> bool:
    names = (each.attrname for each in find_all(cls, nodes.Attribute, nodes.AssignAttr))
    return "__dict__" in names or calls(cls, "setattr", "__setattr__", "vars")
