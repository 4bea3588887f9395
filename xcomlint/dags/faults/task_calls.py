"""Whether what Airflow passes to a task's function fits that function."""

from collections.abc import Sequence
from typing import NamedTuple

from astroid import nodes

from xcomlint.catalog.interfaces import Interface, Parameters, interfaces
from xcomlint.dags.faults.certainty import is_sure_while_parsing
from xcomlint.dags.faults.fit import Refusal, misfit, renamed, unfilled
from xcomlint.dags.state import ALL_KEYWORDS, TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_unknown, options
from xcomlint.interp.values.kinds import NONE, Bound, Function, Value
from xcomlint.model.api_names import MAPPING_METHODS
from xcomlint.model.facts import MisuseKind
from xcomlint.model.span import Note
from xcomlint.model.spelling import nearest_identifier
from xcomlint.source.queries import calls, find_all, reads_of
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, span_of


class _Callee(NamedTuple):
    function: Function
    parameters: Parameters  # those that are left once a method or a partial has bound its own
    wrapped: bool  # its wrapper shows this signature, but may pass other arguments

    @property
    def name(self) -> str:
        return self.function.name


def check_task_call(world: World, task: TaskState, callee: Value, args: Args) -> None:
    """`args` holds what the DAG file gives, without the context."""
    if task.facts.supplies is None or task.instance or task.unseen_arguments or world.major == 1:
        return
    # In `f().expand(...)`, the mapping call is what is wrong.
    is_mapped_late = getattr(task.node.parent, "attrname", "") in (*MAPPING_METHODS, "partial")
    if (found := _callee(callee, task.facts.supplies)) is None or (
        is_mapped_late and not task.expansion
    ):
        return
    faults = (_fault(each, task, found, args) for each in interfaces(world.major))
    if (fault := next(faults)) is None or None in faults:
        return
    always = all(_fault(each, task, found, args) for each in interfaces(None))
    world.misuse(
        fault.kind,
        span_of(task.node),
        fault.detail if always else f"on Airflow {world.major}, {fault.detail}",
        task,
        instead=fault.advice,
        related=(Note(span_of(found.function.node), f"`{found.name}` is defined here"),),
        corrections=renamed(task.node, fault.wrong, fault.meant),
    )


def check_group_call(world: World, callee: Value, args: Args) -> None:
    """The function of a task group is called as it is, with no context."""
    found = _callee(callee) if is_sure_while_parsing(world.it) else None
    if found and not found.wrapped and (fault := misfit(found.name, found.parameters, args)):
        world.misuse(
            MisuseKind.GROUP_ARGUMENTS,
            span_of(args.node),
            fault.detail,
            None,
            instead=f"did you mean `{fault.meant}`?" if fault.meant else "",
            corrections=renamed(args.node, fault.name, fault.meant),
        )


def _callee(callee: Value, supplied: Sequence[str] = ()) -> _Callee | None:
    """None where a decorator may change what the function takes."""
    bound, fixed = 0, set(supplied)
    while type(callee) is Bound and not callee.more:
        bound, fixed = bound + len(callee.positional), fixed | callee.keywords.keys()
        callee = callee.callee
    if type(callee) is not Function:
        return None
    wrapped = callee.wrapper is not None
    if (function := _seen_through(callee) if wrapped else callee) is None:
        return None
    signature = signature_of(function.node)
    taken = signature.by_position[:bound]
    optional = {*taken, *fixed, *function.defaults}
    parameters = Parameters(
        signature.by_position[bound:],
        [name for name in signature.by_keyword if name not in taken],
        [name for name in signature.names if name not in optional],
        signature.vararg is not None,
        signature.kwarg is not None,
    )
    return _Callee(function, parameters, wrapped)


def _seen_through(wrapper: Function) -> Function | None:
    """The wrapped function, if the project's wrapper shows its signature by `functools.wraps`."""
    inner = wrapper.inner
    if inner is None or inner.wrapper or not calls(wrapper.node, "wraps"):
        return None
    decorators = inner.node.decorators.nodes if getattr(inner.node, "decorators", None) else []
    changed = any(
        each.attrname == "__signature__"
        for each in find_all(wrapper.node.parent.frame(), nodes.AssignAttr)
    )
    return inner if decorators[-1:] == [wrapper.wrapper] and not changed else None


def _fault(interface: Interface, task: TaskState, callee: _Callee, args: Args) -> Refusal | None:
    while_parsing = task.facts.decorator and _parse_fault(interface, task, callee, args)
    return while_parsing or (None if callee.wrapped else _run_fault(interface, task, callee, args))


def _parse_fault(
    interface: Interface, task: TaskState, callee: _Callee, args: Args
) -> Refusal | None:
    """A decorator binds the call at once, with None for each name of the context."""
    function, parameters, _ = callee
    stops = MisuseKind.CALL_STOPS_FILE
    for name, default in function.defaults.items():
        if name in interface.context and not any(
            e is NONE or is_unknown(e) for e in options(default)
        ):
            detail = f"`{name}` is a name of the task's context, so its default must be None"
            return Refusal(stops, detail, f"give the parameter `{name}` another name")
    required = [name for name in parameters.required if name not in interface.context]
    reserved = None
    for name in parameters.by_position if interface.major == 2 else ():
        if name in interface.context:
            reserved = reserved or name
        elif reserved and name in required:
            detail = f"`{reserved}` is a name of the task's context, so it must follow `{name}`"
            return Refusal(stops, detail, f"move `{reserved}` behind `{name}`, or rename it")
    # What a mapped task lacks shows only when it runs, as do the keys of `expand_kwargs`.
    found = misfit(callee.name, parameters._replace(required=required), args)
    if found is None:
        return _reserved_while_mapping(interface, task, args)
    late = task.expansion and (ALL_KEYWORDS in task.expansion.sources or found.name in required)
    if late and callee.wrapped:
        return None
    kind = MisuseKind.CALL_FAILS_TASK if late else stops
    return Refusal(kind, found.detail, "", found.name, found.meant)


def _reserved_while_mapping(interface: Interface, task: TaskState, args: Args) -> Refusal | None:
    """A context name given to `.expand` is reported as a fault of the mapping instead."""
    sources = task.expansion.sources if task.expansion else {ALL_KEYWORDS: NONE}
    for name in () if ALL_KEYWORDS in sources else args.keywords:
        if name in interface.context and name not in sources:
            detail = f"`{name}` is a name of the task's context, which `.partial` refuses"
            return Refusal(MisuseKind.CALL_STOPS_FILE, detail, f"rename the parameter `{name}`")
    return None


def _run_fault(
    interface: Interface, task: TaskState, callee: _Callee, args: Args
) -> Refusal | None:
    """Airflow passes those of the keywords and of the context that the function takes."""
    parameters, fails = callee.parameters, MisuseKind.CALL_FAILS_TASK
    context = interface.given() - interface.local if task.facts.elsewhere else interface.given()
    for name in () if task.facts.elsewhere else parameters.by_position[: len(args.positional)]:
        if name in context:
            detail = f"`{name}` is a name of the task's context, so it cannot be given by position"
            return Refusal(fails, detail, f"give the parameter `{name}` another name")
    required = [name for name in parameters.required if name not in context]
    taken = parameters._replace(required=required, more_keywords=True)
    if (found := misfit(callee.name, taken, args)) is None:
        return _left_none(interface, task, callee, args)
    if found.name not in unfilled(taken, args):
        return Refusal(fails, found.detail)
    if found.name in interface.local:
        return _without_context(found.name)
    spare = args.keywords.keys() - set(parameters.by_keyword)
    if wrong := nearest_identifier(found.name, spare):
        detail = f"{found.detail}, and has no parameter `{wrong}`"
        return Refusal(fails, detail, "", wrong, found.name)
    instead = interface.instead.get(found.name, "")
    if found.name in ("context", "kwargs"):
        instead = f"write `**{found.name}`: Airflow passes the context as keyword arguments"
    return Refusal(fails, found.detail, instead)


def _left_none(
    interface: Interface, task: TaskState, callee: _Callee, args: Args
) -> Refusal | None:
    """In another interpreter `ti=None` stays None, and `**context` has no `ti`."""
    if not task.facts.elsewhere or args.more_keywords or args.more_positional:
        return None
    node, parameters = callee.function.node, callee.parameters
    given = {*parameters.by_position[: len(args.positional)], *args.keywords}
    for name in sorted(interface.local - given):
        reads = reads_of(node, name) if callee.function.defaults.get(name) is NONE else []
        if reads and all(getattr(read.parent, "expr", None) is read for read in reads):
            return _without_context(name)
        for read in reads_of(node, node.args.kwarg) if node.args.kwarg else ():
            if _needed_key(read) == name:
                return _without_context(name)
    return None


def _needed_key(mapping: Node) -> object:
    """The key in `mapping["key"]` or in `mapping.get("key").attribute`."""
    user = mapping.parent
    if getattr(user, "attrname", "") == "get" and type(user.parent.parent) is nodes.Attribute:
        return getattr(next(iter(getattr(user.parent, "args", ())), None), "value", None)
    return getattr(getattr(user, "slice", None), "value", None)


def _without_context(name: str) -> Refusal:
    return Refusal(MisuseKind.OTHER_INTERPRETER, f"it is given no `{name}`")
