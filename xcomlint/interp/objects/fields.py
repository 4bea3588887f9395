"""The fields of a dataclass, a NamedTuple or a pydantic model, and how a call fills them."""

from collections import defaultdict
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
from xcomlint.source.queries import called_name, decorators_of, find_all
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
    for name, default in defaults.items():
        if (value := given.get(name)) is None:
            made = default and _new_default(it, default, args.node, copied=converts)
            value = join(made, unseen) if unseen else made or PLAIN
        elif converts:
            value = _converted(it, cls, name, value)
        yield name, value


def _new_default(it: Machine, default: Value, node: Node, *, copied: bool) -> Value:
    if type(default) is not Declared:
        return deep_copy(it, default) if copied else default
    return it.call(default.factory, Args(node)) if default.factory else default.default


def _converted(it: Machine, cls: Class, name: str, value: Value) -> Value:
    """A validator may change any constant, and text becomes a number where one is wanted."""
    classes, words = [each.node for each in cls.lineage], it.catalog.words
    validators = (each for node in classes for each in _decorated(node).items())
    if any(decorator in words.validators and name in names for decorator, names in validators):
        changed: tuple[type, ...] = Str, Const
    else:
        annotation = next(filter(None, (annotations_in(node).get(name) for node in classes)))
        changed = (Str,) if _wants_a_number(annotation) else ()
    return join_all(_unknown(each) if type(each) in changed else each for each in options(value))


def _unknown(constant: Value) -> Value:
    """Text that was built from data is as large in any form."""
    return constant if type(constant) is Str and constant.embedded else PLAIN


@once_per_node
def _decorated(cls: Node) -> dict[str, set[object]]:
    """By decorator: the names that it is given, or else that its methods assign to."""
    names: dict[str, set[object]] = defaultdict(set)
    for method in find_all(cls, nodes.FunctionDef):
        targets = (target for each in find_all(method, nodes.Assign) for target in each.targets)
        assigned = {
            getattr(e, "attrname", None) or _text(getattr(e, "slice", None)) for e in targets
        }
        for decorator in decorators_of(method):
            given = set(map(_text, getattr(decorator, "args", ())))
            every = annotations_in(cls) if "*" in given else ()
            names[called_name(decorator)].update(given or assigned, every)
    return names


def _text(node: Node) -> object:
    return node.value if type(node) is nodes.Const else None


@once_per_node
def _wants_a_number(annotation: Node) -> bool:
    names = {each.name for each in find_all(unquoted(annotation), nodes.Name)}
    return "str" not in names and not names.isdisjoint(("int", "float", "bool"))
