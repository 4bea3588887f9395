"""A function under `@task` that another task is given as if it were a plain function."""

from astroid import nodes

from xcomlint.dags.build.decorators import TaskDecorator, function_in
from xcomlint.dags.build.xcom_args import Result
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import options, walk
from xcomlint.interp.values.kinds import PLAIN, Bound, Const, Map, Seq, Str, Value
from xcomlint.model.facts import MisuseKind
from xcomlint.source.queries import find_all
from xcomlint.source.tree import span_of


def check_task_functions(world: World, task: TaskState, callee: Value, args: Args) -> None:
    """An argument that is reported becomes unknown, so that its use is not reported again."""
    plain = callee.callee if type(callee) is Bound else callee
    if isinstance(plain, TaskDecorator) and plain.callee:
        world.misuse(MisuseKind.TASK_AS_CALLABLE, span_of(task.node), plain.shown, task)
    given = (each for each in walk(args.values()) if isinstance(each, TaskDecorator))
    if (uncalled := next(given, None)) is None or (function := function_in(callee)) is None:
        return
    asked = {each.attrname for each in find_all(function.undecorated.node, nodes.Attribute)}
    if asked.isdisjoint(("function", "__wrapped__", "__name__")):
        detail = f"task `{task.task_id}` is given {uncalled.shown} itself, and not its result"
        world.misuse(MisuseKind.TASK_NOT_CALLED, span_of(task.node), detail, task)
        args.positional = [_known(each) for each in args.positional]
        args.keywords = {name: _known(each) for name, each in args.keywords.items()}


def check_callable(world: World, task: TaskState) -> None:
    """`python_callable=load()` gives the operator what the function returns."""
    given, node = task.keywords.get("python_callable"), task.argument_nodes.get("python_callable")
    if given is None or type(node) is not nodes.Call or task.guessed or task.instance:
        return
    if all(isinstance(each, (Result, Const, Str, Seq, Map)) for each in options(given)):
        world.misuse(MisuseKind.CALLABLE_IS_CALLED, span_of(task.node), "", task)


def _known(value: Value) -> Value:
    return PLAIN if isinstance(value, TaskDecorator) else value
