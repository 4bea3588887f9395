"""The project's classes and their instances."""

from xcomlint.interp.machine import Frame, Machine
from xcomlint.interp.objects import fields
from xcomlint.interp.objects.functions import call_unseen
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import (
    NONE,
    PLAIN,
    UNKNOWN,
    Bound,
    Class,
    External,
    Function,
    Instance,
    Items,
    Map,
    Scope,
    Seq,
    Str,
    Value,
)
from xcomlint.source.tree import Node


def define(it: Machine, node: Node) -> Class:
    cls = Class(node)
    for base in map(it.evaluate, node.bases):
        if type(base) is Class:
            # The last mention of a shared ancestor counts, as in Python's own order.
            cls.lineage = [each for each in cls.lineage if each not in base.lineage] + base.lineage
            cls.foreign_bases += base.foreign_bases
            cls.fields += base.fields
            cls.metaclass = cls.metaclass or base.metaclass
        elif not (type(base) is External and base.name in it.catalog.words.empty_bases):
            cls.foreign_bases.append(base)
    if node._metaclass and type(metaclass := it.evaluate(node._metaclass)) is Class:
        cls.metaclass = metaclass
    cls.decorated = node.decorators is not None
    outer, scope = it.frame, Scope({}, it.frame.scope, it.region)
    scope.transient = True
    it.frame = Frame(scope, outer.module)
    try:
        it.run_block(node.body)
    finally:
        it.frame = outer
    cls.names = scope.names
    cls.fields = list(dict.fromkeys([*cls.fields, *fields.annotations_in(node)]))
    for value in cls.names.values():
        for function in (value, value.inner) if type(value) is Function else ():
            if function is not None and function.owner is None:
                it.recorder.changes(function.scope)
                function.owner = cls
    if inherits(cls, "Enum"):
        _make_members(it, cls)
    _announce(it, cls, node)
    return cls


def _announce(it: Machine, cls: Class, node: Node) -> None:
    """Run the hooks by which a base class or a metaclass keeps a list of its classes."""
    given = {each.arg: it.evaluate(each.value) for each in node.keywords if each.arg}
    if hook := look_up(it, cls, "__init_subclass__", after=cls):
        it.call(hook, Args(node, [cls], dict(given)))
    for name, first in (("__new__", PLAIN), ("__init__", cls)):
        if hook := cls.metaclass and look_up(it, cls.metaclass, name):
            body = Map(dict(cls.names.items()), it.region)
            it.call(hook, Args(node, [first, Str(node.name), PLAIN, body], dict(given)))


def inherits(cls: Class, suffix: str) -> bool:
    """Whether the name of one of its library base classes ends so."""
    return any(type(base) is External and base.name.endswith(suffix) for base in cls.foreign_bases)


def _make_members(it: Machine, cls: Class) -> None:
    for name, value in cls.names.items():
        if type(value) is not Function and not name.startswith("_"):
            cls.names[name] = member = Instance(cls, it.region, cls.node)
            member.attributes = {"name": Str(name), "value": value}


def members(it: Machine, cls: Class) -> Items:
    if not inherits(cls, "Enum"):
        return Items([], PLAIN, open=True)
    values = [it.recorder.read(cls, name) for name in cls.names]
    return Items([each for each in values if type(each) is Instance])


def find(cls: Class, name: str, after: Class | None = None) -> Value | None:
    """A class attribute from the project's own classes."""
    start = cls.lineage.index(after) + 1 if after in cls.lineage else 0
    for each in cls.lineage[start:]:
        if name in each.names:
            return each.names[name]
    return None


def look_up(it: Machine, cls: Class, name: str, after: Class | None = None) -> Value | None:
    """As `find`, for a value that the code goes on to use."""
    if it.recorder.current:
        for each in cls.lineage:
            it.recorder.read(each, name)
    return find(cls, name, after)


def bind(it: Machine, found: Value, owner: Instance | Class, node: Node) -> Value:
    if isinstance(found, Special) and type(owner) is Instance:
        return found.bound_to(owner)
    if type(found) is not Function or found.style == "staticmethod":
        return found
    if found.style == "classmethod":
        return Bound(found, [owner.cls if isinstance(owner, Instance) else owner], {})
    if type(owner) is Class:
        return found
    if found.style.endswith("property"):
        value = it.call(found, Args(node, [owner]))
        # The next access must see what the code adds to it. A record's attributes are its fields.
        is_kept = found.style == "cached_property" and isinstance(value, (Seq, Map))
        if is_kept and type(owner) is Instance and not owner.cls.fields:
            owner.attributes[found.name] = value
        return value
    return Bound(found, [owner], {})


def instantiate(it: Machine, cls: Class, args: Args) -> Value:
    if inherits(cls, "Enum"):
        return PLAIN
    if inherits(cls, "TypedDict"):
        return it.call(it.external("builtins.dict"), args)
    for each in cls.lineage:
        it.count_call(each.node)
    instance = Instance(cls, it.region, args.node)
    it.host.instantiate(instance, args, lambda given: _initialise(it, instance, given, None))
    return instance


def _initialise(it: Machine, instance: Instance, args: Args, after: Class | None) -> None:
    cls = instance.cls
    if method := look_up(it, cls, "__init__", after):
        it.call(bind(it, method, instance, args.node), args)
        return
    if (
        cls.fields
        and after is None
        and not any(isinstance(each, Special) for each in cls.foreign_bases)
    ):
        _fill_fields(it, instance, args)
        return
    for base in cls.foreign_bases:
        if instance.native is None:
            initialise_base(it, instance, base, args)


def initialise_base(it: Machine, instance: Instance, base: Value, args: Args) -> None:
    if isinstance(base, Special):
        base.construct_base(it, instance, args)
    elif type(base) is External:
        instance.native = it.call(base, args)
    else:
        instance.native = call_unseen(it, "a base class", args, trusted=False)


def _fill_fields(it: Machine, instance: Instance, args: Args) -> None:
    """Act as the `__init__` of a dataclass, NamedTuple or pydantic model."""
    defaults = {name: look_up(it, instance.cls, name) for name in instance.cls.fields}
    instance.attributes.update(fields.filled(it, instance.cls, defaults, args))
    if method := find(instance.cls, "__post_init__"):
        it.call(bind(it, method, instance, args.node), Args(args.node))


def own_attribute(it: Machine, instance: Instance, name: str, node: Node) -> Value | None:
    """An attribute that the project's code defines."""
    if name in instance.attributes:
        return instance.attributes[name]
    if name == "__class__":
        return instance.cls
    found = look_up(it, instance.cls, name)
    return bind(it, found, instance, node) if found else None


def native_of(it: Machine, instance: Instance) -> Value:
    """The part that library bases stand for, even if their `__init__` was never called."""
    if instance.native is None and instance.cls.foreign_bases:
        base = instance.cls.foreign_bases[0]
        if type(base) is External and it.catalog.function(base.name):
            it.recorder.give_up()  # calls are compared without the places of their arguments
            instance.native = it.call(base, Args(instance.node))
    return instance.native or (UNKNOWN if instance.cls.foreign_bases else PLAIN)


class Super(Special):
    def __init__(self, instance: Instance, after: Class | None) -> None:
        self.instance = instance
        self.after = after

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if found := look_up(it, self.instance.cls, name, self.after):
            return bind(it, found, self.instance, node)
        return it.attribute(native_of(it, self.instance), name, node)

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name == "__init__":
            _initialise(it, self.instance, args, self.after or self.instance.cls)
            return NONE
        if find(self.instance.cls, name, self.after):
            return it.call(self.attribute(it, name, args.node), args)
        return it.call_method(native_of(it, self.instance), name, args)


class SuperOfClass(Special):
    """`super()` in a class method."""

    def __init__(self, cls: Class, after: Class | None) -> None:
        self.cls = cls
        self.after = after

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        if (found := look_up(it, self.cls, name, self.after)) is None:
            return PLAIN
        is_implicit = name == "__init_subclass__"  # a class method without the decorator
        return Bound(found, [self.cls], {}) if is_implicit else bind(it, found, self.cls, node)
