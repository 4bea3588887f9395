"""The arguments with which Airflow calls the function of a Python task."""

from xcomlint.dags.build.decorators import function_in
from xcomlint.dags.build.xcom_args import Expanded
from xcomlint.dags.run.arguments import Place, render
from xcomlint.dags.run.context import CONTEXT_NAMES, new_context
from xcomlint.dags.state import ALL_KEYWORDS, TaskState
from xcomlint.dags.world import World
from xcomlint.interp.api import parameters, update_dict
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import NONE, PLAIN, Bound, Function, Map, Seq, Value
from xcomlint.source.queries import calls, reads_of
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of


def task_arguments(world: World, task: TaskState, callee: Value, function: Function | None) -> Args:
    it, args = world.it, Args(task.node)
    inner = function and function.undecorated
    signature = signature_of(inner.node) if inner else None
    by_position = signature.by_position if signature else []
    by_position = by_position[len(callee.positional) if type(callee) is Bound else 0 :]

    def place(field: str, key: object, parameter: str | None) -> Place:
        node = task.argument_nodes.get(key) or task.argument_nodes.get(field) or task.node
        known = inner is not None and parameter in (*by_position, *parameters(inner))
        receiver = (
            parameter
            if known
            else signature and (signature.kwarg if isinstance(key, str) else signature.vararg)
        )
        unread = bool(inner and receiver and key is not None and not _reads(inner.node, receiver))
        return Place(
            node,
            field,
            span_of(inner.node) if inner else None,
            parameter if known else None,
            unread,
            keyword=key if isinstance(key, str) else None,
            position=key if isinstance(key, int) else None,
        )

    given = task.setting("op_args") or NONE
    if type(given) is Seq:
        for position, value in enumerate(given.items):
            parameter = by_position[position] if position < len(by_position) else None
            args.positional.append(
                render(world, task, value, place("op_args", position, parameter))
            )
        later = place("op_args", None, None)._replace(position=len(given.items))
        args.more_positional = given.rest and render(world, task, given.rest, later)
    elif given is not NONE:
        items = it.iterate(render(world, task, given, place("op_args", None, None)), task.node)
        args.positional, args.more_positional = items.certain, items.rest

    keywords, given = Map({}, it.region), task.setting("op_kwargs") or NONE
    if type(given) is Map:
        for key, value in given.entries.items():
            keywords.entries[key] = render(world, task, value, place("op_kwargs", key, str(key)))
        keywords.rest = given.rest and render(
            world, task, given.rest, place("op_kwargs", None, None)
        )
    elif given is not NONE:
        update_dict(
            it, keywords, render(world, task, given, place("op_kwargs", None, None)), task.node
        )
    if isinstance(together := task.keywords.get(ALL_KEYWORDS), Expanded):
        item = render(world, task, together, place("expand_kwargs", None, None))
        update_dict(it, keywords, item if task.operator.startswith("@") else PLAIN, task.node)
    args.keywords = {str(key): value for key, value in keywords.entries.items()}
    args.more_keywords = keywords.rest
    return args


def _reads(function: Node, parameter: str) -> bool:
    return bool(reads_of(function, parameter)) or calls(function, "locals", "vars")


def add_context(world: World, callee: Value, args: Args, templates_dict: Value) -> None:
    """Airflow passes the context entries that the function has a parameter for."""
    function = function_in(callee)
    assert function is not None
    signature = signature_of(function.undecorated.node)
    bound = callee if type(callee) is Bound else Bound(callee, [], {})
    by_position = signature.by_position[: len(bound.positional) + len(args.positional)]
    taken = {*by_position, *bound.keywords}
    if not signature.kwarg and CONTEXT_NAMES.isdisjoint(signature.by_keyword):
        return
    context = new_context(world).entries | {"templates_dict": templates_dict}
    for key, value in context.items():
        if key not in taken and (signature.kwarg or key in signature.by_keyword):
            args.keywords.setdefault(str(key), value)
