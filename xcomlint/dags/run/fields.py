"""Which of an operator's arguments are rendered, and the templates in those that are not."""

from xcomlint.dags.build.tasks import is_rendered
from xcomlint.dags.build.xcom_args import Expanded
from xcomlint.dags.run.arguments import Place, note_unrendered, render
from xcomlint.dags.state import TaskState, World
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import Str, Value
from xcomlint.source.queries import called_names
from xcomlint.source.tree import Node

CALLABLE_FIELDS = ("op_args", "op_kwargs", "python_callable", "")


def render_fields(world: World, task: TaskState) -> None:
    """Fill `task.rendered`. A callable's arguments are left to whoever calls it."""
    task.rendered = dict(task.keywords)
    for field, value in task.keywords.items():
        if task.calls_function and field in CALLABLE_FIELDS:
            continue
        node = task.argument_nodes.get(field)
        if is_rendered(world, task, field) or isinstance(value, Expanded):
            place = Place(node or task.node, field or "expand_kwargs")
            task.rendered[field] = render(world, task, value, place)
        elif node and field not in ("default_args", "dag") and not field.startswith("doc"):
            _note_unrendered(world, task, value, Place(node, field))
    if instance := task.instance:
        shared = instance.attributes.keys() & task.rendered.keys()
        instance.attributes |= {name: task.rendered[name] for name in shared}


def _note_unrendered(world: World, task: TaskState, value: Value, place: Place) -> None:
    templates = {
        each.origin for each in walk([value]) if type(each) is Str and "xcom_pull" in each.text
    }
    if not templates:
        return
    rendered = walk(
        each for field, each in task.keywords.items() if is_rendered(world, task, field)
    )
    if any(type(each) is Str and each.origin in templates for each in rendered):
        return  # the operator also put it into a field that is rendered
    if task.instance and any(_renders(each.node) for each in task.instance.cls.lineage):
        task.unseen(place.node, "its operator renders templates itself", pushes=False)
    elif place.field == "params":
        note_unrendered(world, value, place, "values in `params` are not rendered")
    else:
        why = f"`{place.field}` is not among the template fields of `{task.operator}`"
        note_unrendered(world, value, place, why)


def _renders(operator_class: Node) -> bool:
    names = (*operator_class.locals, *(name[-1] for name in called_names(operator_class)))
    return any("render" in name for name in names)
