"""Following a Jinja template as far as it reads the values that it pulls."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from jinja2 import nodes

from xcomlint.dags.state import PullRecord
from xcomlint.dags.templates.trees import DEFAULT_FILTERS, DEFINED_TESTS, nodes_of
from xcomlint.dags.world import World
from xcomlint.dags.xcom import storage
from xcomlint.dags.xcom.literals import TemplateText
from xcomlint.dags.xcom.pulled import pulled_value
from xcomlint.dags.xcom.python_reads import asked_for, watcher_of
from xcomlint.dags.xcom.value_types import kinds_of, type_as_read
from xcomlint.interp.api import bulk_of, element_of
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import constant, join, join_all, known_text, present
from xcomlint.interp.values.kinds import NONE, PLAIN, Data, Items, Map, Slice, Str, Value
from xcomlint.model.api_names import LOAD_MACRO
from xcomlint.model.names import HOLE
from xcomlint.model.reads import ANY_ERROR, Need, Operation
from xcomlint.model.span import Span
from xcomlint.model.value_type import Kind

_COMPARISONS = {"eq": "==", "ne": "!=", "gt": ">", "gteq": ">=", "lt": "<", "lteq": "<="}
_COMPARISONS |= {"in": "in", "notin": "not in"}
_KEEP_ITEMS = ("list", "sort", "unique", "reverse")
_PICK_AN_ITEM = ("first", "last", "random", "min", "max")
_LOOP_OVER = (*_KEEP_ITEMS, *_PICK_AN_ITEM, "join", "sum", "batch", "groupby")
_SKIP_NOTHING = ("map", "select", "reject", "selectattr", "rejectattr")  # they take None as empty
_GIVE_TEXT = ("join", "string", "trim", "upper", "lower", "title", "replace", "format", "indent")
_MEMBERS = {Kind.DICT: dict, Kind.DATE: datetime, Kind.NUMBER: int}
_OWN_SETTINGS = ("template_undefined", "jinja_environment_kwargs")


class TemplateReader:
    """`pulls` holds the records of each `xcom_pull` call, by the `id` of its node."""

    def __init__(
        self,
        world: World,
        pulls: Mapping[int, list[PullRecord]],
        place: Callable[[int], Span],
        written: TemplateText,
    ) -> None:
        assert world.task is not None
        self._world, self._it, self._watcher = world, world.it, watcher_of(world)
        self._pulls, self._place, self._written = pulls, place, written
        self._node = world.task.node  # stands in for the Python code that a template lacks
        self._names: dict[str, Value] = {}
        self._optional: set[str] = set()
        settings = world.task.dag.keywords if world.task.dag else {}
        self._is_strict = not any(name in settings for name in _OWN_SETTINGS)

    def follow(self, template: nodes.Template) -> Value | None:
        """Give the value of the template's expression, if that is all that it writes."""
        checks = nodes_of(template, nodes.Filter, nodes.Test)
        checked = (each.node for each in checks if each.name in DEFAULT_FILTERS + DEFINED_TESTS)
        self._optional = {each.name for each in checked if isinstance(each, nodes.Name)}
        written: list[tuple[Value, int] | None] = []
        for statement in template.body:
            if isinstance(statement, nodes.Output):
                written += [
                    (self._value(each), each.lineno)
                    for each in statement.nodes
                    if not _is_blank(each)
                ]
            else:
                self._value(statement)
                written += [None] * (not isinstance(statement, nodes.Assign))
        if len(written) == 1:
            return written[0] and written[0][0]
        for value, line in filter(None, written):
            if Kind.LAZY not in kinds_of(value) or self._hides_its_values():
                self._watcher.note(value, Operation.WRITE, self._place(line))
        return None

    def _hides_its_values(self) -> bool:
        """Whether the text of a lazy sequence is only its length, as it is from 2.10 on."""
        version = self._world.version or ()
        return version == (2,) or version >= (2, 10)

    def _value(self, node: Any) -> Value:
        """Each class of node has a method of its name, such as `_getattr`."""
        self._it.step(self._node)
        visit = getattr(self, f"_{type(node).__name__.lower()}", None)
        if visit is None and isinstance(node, nodes.BinExpr):
            visit = self._arithmetic
        if visit is None:
            self._all(node.iter_child_nodes())
            return Str(HOLE) if isinstance(node, (nodes.Concat, nodes.TemplateData)) else PLAIN
        value: Value | None = visit(node)
        return value or PLAIN

    def _all(self, children: Any) -> list[Value]:
        return [self._value(each) for each in children]

    def _maybe(self, children: Any) -> Value:
        return join_all(self._it.maybe(self._node, lambda: self._all(children)), PLAIN)

    def _tested(self, node: Any) -> Value:
        value = self._value(node)
        self._watcher.truth(value, self._place(node.lineno))
        return value

    def _const(self, node: Any) -> Value:
        return constant(node.value)

    def _list(self, node: Any) -> Value:
        return self._it.new_list(self._all(node.items))

    _tuple = _list

    def _dict(self, node: Any) -> Value:
        values = self._all(node.items)
        return PLAIN if values else Map({}, self._it.region)

    def _name(self, node: Any) -> Value:
        return self._names.get(node.name, PLAIN)

    def _assign(self, node: Any) -> None:
        may_be_undefined = getattr(node.target, "name", None) in self._optional
        self._bind(
            node.target, self._lenient(node.node) if may_be_undefined else self._value(node.node)
        )

    def _bind(self, target: Any, value: Value) -> None:
        if isinstance(target, nodes.Name):
            self._names[target.name] = value
        for position, each in enumerate(target.items if isinstance(target, nodes.Tuple) else ()):
            self._bind(each, self._it.item(value, constant(position), self._node))

    def _if(self, node: Any) -> None:
        self._tested(node.test)
        before = dict(self._names)
        for arm in (node.body, node.elif_, node.else_):
            self._maybe(arm)
            self._names = {name: join(before.get(name), each) for name, each in self._names.items()}
            before = dict(self._names)

    def _for(self, node: Any) -> None:
        before = dict(self._names)
        self._bind(node.target, element_of(self._it.collect(self._items(node.iter))))
        if node.test:
            self._tested(node.test)
            self._maybe(node.body)
        else:
            self._all(node.body)
        self._names = before
        self._maybe(node.else_)

    def _macro(self, node: Any) -> None:
        before, self._names = self._names, {}
        self._maybe(node.body)
        self._names = before

    def _with(self, node: Any) -> None:
        before = dict(self._names)
        for target, value in zip(node.targets, self._all(node.values), strict=True):
            self._bind(target, value)
        self._all(node.body)
        self._names = before

    def _assignblock(self, node: Any) -> None:
        self._all(node.body)
        self._bind(node.target, PLAIN)

    def _condexpr(self, node: Any) -> Value:
        self._tested(node.test)
        return self._maybe(filter(None, (node.expr1, node.expr2)))

    def _or(self, node: Any) -> Value:
        return join_all([*present(self._tested(node.left)), self._maybe([node.right])])

    def _and(self, node: Any) -> None:
        self._tested(node.left)
        self._it.maybe(self._node, lambda: self._tested(node.right))

    def _not(self, node: Any) -> None:
        self._tested(node.node)

    def _arithmetic(self, node: Any) -> None:
        left, right = self._all([node.left, node.right])
        self._watcher.operator(node.operator, left, right, self._place(node.lineno))

    def _compare(self, node: Any) -> None:
        left = self._value(node.expr)
        for operand in node.ops:
            right = self._value(operand.expr)
            self._watcher.operator(_COMPARISONS[operand.op], left, right, self._place(node.lineno))
            left = right

    def _slice(self, node: Any) -> Value:
        self._all(node.iter_child_nodes())
        return Slice(PLAIN, PLAIN, NONE)

    def _getattr(self, node: Any, *, lenient: bool = False) -> Value:
        value = self._value(node.node)
        kinds = kinds_of(value)
        is_member = any(hasattr(_MEMBERS[kind], node.attr) for kind in kinds if kind in _MEMBERS)
        if is_member:  # Jinja tries the attribute before the item
            more = {"name": node.attr, "subject": type_as_read(value, fields=True)}
            self._watcher.note(value, Operation.ATTRIBUTE, self._place(node.lineno), **more)
            return PLAIN
        return self._take(value, Str(node.attr), node.lineno, lenient)

    def _getitem(self, node: Any, *, lenient: bool = False) -> Value:
        return self._take(self._value(node.node), self._value(node.arg), node.lineno, lenient)

    def _lenient(self, node: Any) -> Value:
        """An expression that is allowed to be undefined."""
        if isinstance(node, nodes.Getattr):
            return self._getattr(node, lenient=True)
        return (
            self._getitem(node, lenient=True)
            if isinstance(node, nodes.Getitem)
            else self._value(node)
        )

    def _take(self, value: Value, index: Value, line: int, lenient: bool = False) -> Value:
        if not self._watcher.watches(value):
            return PLAIN
        more = asked_for(index) | {"literal": self._written.field_literal(known_text(index))}
        operation = Operation.SLICE if type(index) is Slice else Operation.SUBSCRIPT
        if lenient or not self._is_strict:
            operation, more["caught"] = Operation.LOOK_UP, (ANY_ERROR,)
        self._watcher.note(value, operation, self._place(line), **more)
        return self._watcher.after_subscript(value, index, self._it.item(value, index, self._node))

    def _call(self, node: Any) -> Value:
        function, span = node.node, self._place(node.lineno)
        is_method = isinstance(function, nodes.Getattr)
        receiver = self._value(function.node if is_method else function)
        given = {each.key: self._value(each.value) for each in node.kwargs}
        args = Args(self._node, self._all(node.args), given)
        if id(node) in self._pulls:
            default = given.get("default", NONE)
            return join_all(
                (
                    pulled_value(self._world, each, default=default)
                    for each in self._pulls[id(node)]
                ),
                PLAIN,
            )
        if getattr(function, "name", None) == LOAD_MACRO:
            return self._it.call(storage.FUNCTIONS["load"], args)
        if not is_method:
            return PLAIN
        if getattr(function.node, "attr", None) == "json" and function.attr == "loads":
            self._watcher.needed(args.first, Need.JSON_TEXT, "macros.json.loads", span)
            return self._it.each(args.first, self._node, lambda each: getattr(each, "packed", None))
        misses = self._watcher.method(receiver, function.attr, args, span)
        if misses or not self._watcher.watches(receiver):
            return PLAIN
        return self._it.call_method(receiver, function.attr, args)

    def _test(self, node: Any) -> None:
        value = self._lenient(node.node) if node.name in DEFINED_TESTS else self._value(node.node)
        self._all(node.args)
        if node.name not in DEFINED_TESTS:
            test = Operation.TEST_NONE if node.name == "none" else Operation.TEST_TYPE
            self._watcher.note(value, test, self._place(node.lineno))

    def _filter(self, node: Any) -> Value:
        if node.node is None:  # of a `{% filter %}` block
            return PLAIN
        name, span, watcher = node.name, self._place(node.lineno), self._watcher
        value = self._lenient(node.node) if name in DEFAULT_FILTERS else self._value(node.node)
        given = {each.key: self._value(each.value) for each in node.kwargs}
        args = Args(self._node, self._all(node.args), given)
        if name in DEFAULT_FILTERS:
            return self._default(value, args, span)
        if name in ("length", "count"):
            watcher.needed(value, Need.SIZED, name, span)
        if name == "tojson":
            watcher.needed(value, Need.JSON_VALUE, name, span)
            text = Data(self._it.catalog.type("json_text"), self._node, bulk_of(value))
            text.packed = value
            return text
        if name in _LOOP_OVER + _SKIP_NOTHING:
            return self._over_items(node, value, args)
        return Str(HOLE) if name in _GIVE_TEXT else PLAIN

    def _default(self, value: Value, args: Args, span: Span) -> Value:
        if args.get(1, "boolean") is None:
            self._watcher.note(value, Operation.ARGUMENT, span, name="default")
            return value
        self._watcher.truth(value, span)
        return join_all([*present(value), args.first])

    def _over_items(self, node: Any, value: Value, args: Args) -> Value:
        name = node.name
        if name in _LOOP_OVER:
            self._watcher.note(value, Operation.ITERATE, self._place(node.lineno))
        items = self._it.collect(self._unnoted_items(value))
        item, field = element_of(items), args.get(None, "attribute")
        if name in _SKIP_NOTHING and name != "map":
            self._watcher.truth(item, self._place(node.lineno))
        if (text := known_text(field)) and "." not in text and "default" not in args.keywords:
            self._take(item, Str(text), node.lineno)
        if name in _PICK_AN_ITEM:
            return item
        return items if name in _KEEP_ITEMS else Str(HOLE) if name in _GIVE_TEXT else PLAIN

    def _items(self, node: Any) -> Items:
        value = self._value(node)
        return self._watcher.iterate(value, self._unnoted_items(value), self._place(node.lineno))

    def _unnoted_items(self, value: Value) -> Items:
        """The interpreter would report the loop at the task's own place."""
        with self._it.trying_options():
            return self._it.iterate(value, self._node)


def _is_blank(node: Any) -> bool:
    return isinstance(node, nodes.TemplateData) and not node.data.strip()
