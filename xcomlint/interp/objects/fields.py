"""The fields of a dataclass, a NamedTuple or a pydantic model, and how a call fills them."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.syntax.annotations import annotation_name
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.copies import deep_copy
from xcomlint.interp.values.joins import join, join_all, options
from xcomlint.interp.values.kinds import (
    FALSE,
    PLAIN,
    TRUE,
    Class,
    Const,
    External,
    Instance,
    Str,
    Value,
)
from xcomlint.source.annotations import unquoted
from xcomlint.source.queries import called_name, dotted_name, find_all
from xcomlint.source.tree import Node, once_per_node


class Declared(Special):
    """What `dataclasses.field` gives, if that is more than a default."""

    constant = True

    def __init__(self, default: Value, factory: Value | None, by_position: bool) -> None:
        self.default = default
        self.factory = factory
        self.by_position = by_position

    def bound_to(self, instance: Instance) -> Value:
        return self.default

    def truth(self, it: Machine, node: Node) -> bool | None:
        return it.truth(self.default, node)


def declare(it: Machine, args: Args) -> Value:
    given = args.keywords
    default, factory = given.get("default", PLAIN), given.get("default_factory")
    left_out = it.truth(given.get("init", TRUE), args.node) is False
    by_position = not (left_out or it.truth(given.get("kw_only", FALSE), args.node))
    return default if by_position and not factory else Declared(default, factory, by_position)


@once_per_node
def annotations_in(cls: Node) -> dict[str, Node]:
    """Those of the fields that the class itself adds."""
    return {
        each.target.name: each.annotation
        for each in cls.body
        if type(each) is nodes.AnnAssign and type(each.target) is nodes.AssignName
        if not annotation_name(each.annotation).endswith(("ClassVar", "KW_ONLY"))
    }


def filled(
    it: Machine, cls: Class, defaults: dict[str, Value | None], args: Args
) -> Iterator[tuple[str, Value]]:
    by_position = [n for n, e in defaults.items() if type(e) is not Declared or e.by_position]
    given = dict(zip(by_position, args.positional, strict=False)) | args.keywords
    words, bases = it.catalog.words, [e.name for e in cls.foreign_bases if type(e) is External]
    converts = any(name in words.converting_bases for name in bases)
    from_outside = PLAIN if any(name in words.settings_bases for name in bases) else None
    unseen = args.more_keywords or args.more_positional or from_outside
    validated = _validated(it, cls) if converts else []
    for name, default in defaults.items():
        if (value := given.get(name)) is None:
            made = default and _new_default(it, default, args.node, copied=converts)
            value = join(made, unseen) if unseen else made or PLAIN
        elif converts:
            value = _converted(it, cls, name, value, validated)
        yield name, value


def _new_default(it: Machine, default: Value, node: Node, *, copied: bool) -> Value:
    if type(default) is not Declared:
        return deep_copy(it, default) if copied else default
    return it.call(default.factory, Args(node)) if default.factory else default.default


def _validated(it: Machine, cls: Class) -> list[list[object]]:
    """For each validator, the fields that it names."""
    return [
        _named_fields(each)
        for ancestor in cls.lineage
        for each in _calls_and_decorators(ancestor.node)
        if called_name(each) in it.catalog.words.validators
    ]


def _converted(
    it: Machine, cls: Class, name: str, value: Value, validated: list[list[object]]
) -> Value:
    """Text becomes the type of its field, and a validator may change it or its own field's flag."""
    classes, words = [each.node for each in cls.lineage], it.catalog.words
    annotation = next(filter(None, (annotations_in(node).get(name) for node in classes)))
    types = [
        dotted_name(e)[-1] for e in find_all(unquoted(annotation), nodes.Name, nodes.Attribute)
    ]
    changed: tuple[type, ...] = ()
    if any(name in names for names in validated):
        changed = Str, Const
    elif [] in validated or ("str" not in types and any(e in words.parsed_types for e in types)):
        changed = (Str,)
    return join_all(_unknown(each) if type(each) in changed else each for each in options(value))


def _unknown(constant: Value) -> Value:
    """Text that was built from data is as large in any form."""
    return constant if type(constant) is Str and constant.embedded else PLAIN


@once_per_node
def _calls_and_decorators(cls: Node) -> list[Node]:
    decorators = (each for group in find_all(cls, nodes.Decorators) for each in group.nodes)
    return [*find_all(cls, nodes.Call), *decorators]


def _named_fields(validator: Node) -> list[object]:
    """None at all if it may be for any field."""
    given = validator.args if type(validator) is nodes.Call else []
    names = [each.value if type(each) is nodes.Const else "*" for each in given]
    return [] if "*" in names else names
