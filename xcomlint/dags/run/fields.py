"""Which of an operator's arguments are rendered, and the pulls in those that are not."""

from astroid import nodes

from xcomlint.dags.build.template_fields import is_rendered
from xcomlint.dags.build.xcom_args import Expanded, Result
from xcomlint.dags.run.arguments import Place, note_unrendered, render
from xcomlint.dags.state import ALL_KEYWORDS, TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.traffic import record_pull
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Str, Value
from xcomlint.model.dag import Pull, PullVia
from xcomlint.source.queries import called_names, find_all
from xcomlint.source.tree import Node, span_of

CALLABLE_FIELDS = ("op_args", "op_kwargs", "python_callable", ALL_KEYWORDS)


def render_fields(world: World, task: TaskState) -> None:
    """Fill `task.rendered`. A callable's arguments are left to whoever calls it."""
    task.rendered = dict(task.keywords)
    for field, value in task.keywords.items():
        if task.calls_function and field in CALLABLE_FIELDS:
            continue
        node = task.argument_nodes.get(field)
        if is_rendered(world, task, field) or isinstance(value, Expanded):
            place = Place(node or task.node, "expand_kwargs" if field == ALL_KEYWORDS else field)
            task.rendered[field] = render(world, task, value, place)
        elif node and field not in ("default_args", "dag") and not field.startswith("doc"):
            _note_unrendered(world, task, value, Place(node, field))
    if instance := task.instance:
        shared = instance.attributes.keys() & task.rendered.keys()
        instance.attributes |= {name: task.rendered[name] for name in shared}


def _note_unrendered(world: World, task: TaskState, value: Value, place: Place) -> None:
    parts = walk([value])
    templates = [each for each in parts if type(each) is Str and "xcom_pull" in each.text]
    results = [each for each in parts if isinstance(each, Result)]
    held: list[Str | Result] = [*templates, *results]
    if not held:
        return
    lineage = [each.node for each in task.instance.cls.lineage] if task.instance else []
    rendered = walk(
        each for field, each in task.keywords.items() if is_rendered(world, task, field)
    )
    if any(_holds(each, one, lineage) for one in held for each in rendered):
        return  # the operator also put it into a field that is rendered
    if any(map(_renders, lineage)):
        task.unseen(place.node, "its operator renders templates itself", pushes=False)
        return
    why = f"`{place.field}` is not among the template fields of `{task.operator}`"
    if place.field == "params":
        why = "values in `params` are not rendered"
    note_unrendered(world, value, place, why)
    if any(map(_takes_results_apart, lineage)):
        return
    for result in results:
        pull = Pull(span_of(place.node), PullVia.ARGUMENT, (result.task.task_id,), result.key)
        record_pull(world, pull._replace(field=place.field, unrendered=why))


def _holds(rendered: Value, given: Str | Result, lineage: list[Node]) -> bool:
    """Whether a rendered value is the given one, or text that the class has built around it."""
    if type(rendered) is not Str:
        return rendered is given
    if isinstance(given, Result):
        return given in rendered.embedded
    origin = rendered.origin
    is_built = origin is None or any(cls.parent_of(origin) for cls in lineage)
    return origin is given.origin or (is_built and given.text in rendered.text)


def _takes_results_apart(operator_class: Node) -> bool:
    """Whether the operator's code may expect the XComArg itself, and not its value."""
    used = {each.attrname for each in find_all(operator_class, nodes.Attribute)}
    return not used.isdisjoint(("resolve", "operator", "set_upstream", "set_downstream"))


def _renders(operator_class: Node) -> bool:
    names = (*operator_class.locals, *(name[-1] for name in called_names(operator_class)))
    return any("render" in name for name in names)
