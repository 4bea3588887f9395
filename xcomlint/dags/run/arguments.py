"""Rendering an operator's arguments as a run would, which is where most pulls happen."""

from typing import Any, NamedTuple

from xcomlint import limits
from xcomlint.dags.build.xcom_args import Expanded, Result, RunParameter
from xcomlint.dags.faults.jinja import check_string
from xcomlint.dags.faults.mapping import note_mapped_result
from xcomlint.dags.state import TaskState
from xcomlint.dags.templates.pulls import file_pulls, is_lone_pull, string_pulls, template_file
from xcomlint.dags.templates.rendered import rendered_value
from xcomlint.dags.templates.tags import without_tags
from xcomlint.dags.world import World
from xcomlint.dags.xcom.literals import with_literals
from xcomlint.dags.xcom.pulled import pulled_value
from xcomlint.dags.xcom.python_reads import watcher_of
from xcomlint.dags.xcom.traffic import record_pull
from xcomlint.interp.api import combined, element_of, find_in_class, mapped, zipped
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join_all, known_text, parts, present, walk
from xcomlint.interp.values.kinds import NONE, PLAIN, Instance, Items, Map, OneOf, Seq, Str, Value
from xcomlint.model.dag import Pull, PullVia
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.model.span import Span
from xcomlint.source.tree import Node, span_of


class Place(NamedTuple):
    """Where in a task's arguments a value stands."""

    node: Node
    field: str
    function: Span | None = None
    parameter: str | None = None
    ignored: bool = False
    nested: bool = False
    keyword: str | None = None
    position: int | None = None

    def fields(self) -> dict[str, Any]:
        """All but the node, as fields of a Pull."""
        return dict(zip(self._fields[1:], self[1:], strict=True))


def render(world: World, task: TaskState, value: Value, place: Place, depth: int = 0) -> Value:
    """The value that the task's code sees."""
    it = world.it
    it.step(place.node)
    if type(value) is Str:
        return _render_text(world, task, value, place)
    if isinstance(value, Result):
        return _resolve(world, value, place, PullVia.ARGUMENT)
    if isinstance(value, Expanded):
        return _one_item(world, task, value, place)
    if isinstance(value, RunParameter) or depth > limits.RENDERED_DEPTH:
        return PLAIN
    if not isinstance(value, (OneOf, Seq, Map, Instance)):
        return value
    if type(value) is OneOf:
        return join_all(render(world, task, each, place, depth + 1) for each in value.options)
    inner = place if place.nested else place._replace(nested=True)
    if type(value) is Seq:
        items = [render(world, task, each, inner, depth + 1) for each in value.items]
        rest = value.rest and render(world, task, value.rest, inner, depth + 1)
        return it.collect(Items(items, rest, value.open, value.bulk), value.kind)
    if type(value) is Map:
        entries = {
            key: render(world, task, each, inner, depth + 1) for key, each in value.entries.items()
        }
        mapping = Map(entries, it.region)
        mapping.maybe, mapping.rest_key, mapping.open = set(value.maybe), value.rest_key, value.open
        mapping.rest = value.rest and render(world, task, value.rest, inner, depth + 1)
        return mapping
    if type(value) is Instance and (fields := _nested_fields(value)):
        rendered = Instance(value.cls, it.region, value.node)
        rendered.attributes = value.attributes | {
            name: render(world, task, each, inner, depth + 1) for name, each in fields.items()
        }
        return rendered
    return value


def _nested_fields(value: Instance) -> dict[str, Value]:
    """An object with `template_fields` of its own is rendered too, though it makes no edge."""
    declared = value.attributes.get("template_fields") or find_in_class(
        value.cls, "template_fields"
    )
    if declared is None or value.native:
        return {}
    names = {known_text(each) for each in walk([declared])}
    return {name: each for name, each in value.attributes.items() if name in names}


def note_unrendered(world: World, value: Value, place: Place, why: str) -> None:
    for each in walk([value]):
        if type(each) is Str and "xcom_pull" in each.text:
            string_pulls(world, each, place.node, field=place.field, unrendered=why)


def _render_text(world: World, task: TaskState, text: Str, place: Place) -> Value:
    if found := template_file(world, task, text.text, place.node):
        file_pulls(world, *found, place.field)
        return Str(found[1], text.origin)
    if "{" not in text.text:
        return text
    check_string(world, text, place.node, place.field)
    fields = place._replace(nested=place.nested or not is_lone_pull(text.text)).fields()
    records, value = string_pulls(world, text, place.node, **fields)
    if value is not None:
        return rendered_value(world, value, records, _is_native(world, task))
    bare = without_tags(text.text)
    whole = text.text.startswith("{{") and bare == HOLE
    return PLAIN if whole and _is_native(world, task) is not False else Str(bare, text.origin)


def _is_native(world: World, task: TaskState) -> bool | None:
    name = "render_template_as_native_obj"
    setting = task.keywords.get(name) or (task.dag.keywords.get(name) if task.dag else PLAIN)
    unseen_dag = task.dag is not None and task.dag is world.stand_in
    return None if unseen_dag else world.it.truth(setting or NONE, task.node)


def _resolve(
    world: World, result: Result, place: Place, via: PullVia, transformed: bool = False
) -> Value:
    it = world.it
    node = place.node if result.key == RETURN_KEY else result.node
    transformed |= bool(result.steps)
    producer, fields = result.task, place.fields()
    if world.task and producer.dag is not world.task.dag:
        fields["dag_id"] = producer.dag.dag_id if producer.dag else HOLE
    ids = (producer.task_id,)
    pull = Pull(span_of(node), via, ids, result.key, transformed=transformed, **fields)
    if result.key != RETURN_KEY:
        pull = with_literals(pull, node)
    value = pulled_value(world, record_pull(world, pull), producer)
    if result.key == RETURN_KEY and result.steps and result.steps[0][0] == "map":
        note_mapped_result(world, result.task, "map", result.first_step, via is PullVia.EXPAND)
    for step, given in result.steps:
        others = [
            _resolve(world, each, place, via, True) if isinstance(each, Result) else each
            for each in given
        ]
        if step == "map":
            made = mapped(it, Args(node, [*others[:1], value]))
        elif step == "zip":
            made = zipped(it, Args(node, [value, *others]))
        else:
            made = it.collect(it.iterate(value, node))
            for other in others:
                made = combined(it, made, other, node)
        value, pulled = it.collect(it.iterate(made, node)), value
        watcher_of(world).copied(pulled, value)
    return value


def _one_item(world: World, task: TaskState, expanded: Expanded, place: Place) -> Value:
    it, place = world.it, place._replace(node=expanded.node)
    if expanded.field:
        place = place._replace(parameter=None, keyword=None)
    items = []
    for source in present(expanded.source):
        if type(source) is Seq:
            items += [render(world, task, each, place) for each in parts(source)]
            continue
        if isinstance(source, Result):
            source = _resolve(world, source, place, PullVia.EXPAND)
        elif isinstance(source, (Map, Expanded)):
            source = render(world, task, source, place)
        items += [_element(world, task, each, place.node) for each in present(source)]
    item = join_all(items, PLAIN)
    return it.item(item, Str(expanded.field), place.node) if expanded.field else item


def _element(world: World, task: TaskState, source: Value, node: Node) -> Value:
    it = world.it
    items = it.iterate(
        it.call_method(source, "items", Args(node)) if type(source) is Map else source, node
    )
    for expansion in task.expansions()[:1]:
        expansion.bulk = expansion.bulk or items.bulk
    listed = it.collect(items)
    watcher_of(world).copied(source, listed)  # the items of a dict are new pairs
    return element_of(listed)
