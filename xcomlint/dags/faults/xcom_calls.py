"""Calls of XCom's methods that the Airflow in use refuses."""

from xcomlint.catalog.interfaces import Interface, interfaces
from xcomlint.dags.faults.certainty import serves_both_versions
from xcomlint.dags.faults.fit import Refusal, misfit, renamed
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Str, Value
from xcomlint.model.facts import MisuseKind
from xcomlint.model.span import Span
from xcomlint.model.spelling import nearest_identifier
from xcomlint.source.tree import Node, span_of

_OWNERS = {"ti": "the task instance", "operator": "an operator", "XCom": "`XCom`"}


def is_xcom_method(owner: str, name: str) -> bool:
    """Whether some version of Airflow has this method, or the name is a slip for one."""
    if any(f"{owner}.{name}" in each.methods for each in interfaces(None)):
        return True
    is_slip = name.startswith("xc") or name.endswith(("push", "pull")) or "xcom" in name.lower()
    return owner == "ti" and is_slip and not name.startswith("_")


def check_call(world: World, owner: str, name: str, args: Args, span: Span | None = None) -> bool:
    """Report a call that every version which may be in use refuses, and say whether it works.

    `span` is given for a call in a template.
    """
    refusals = (_refusal(each, owner, name, args) for each in interfaces(world.major))
    if (refusal := next(refusals)) is None or None in refusals:
        return True
    others = [each for each in interfaces(None) if _refusal(each, owner, name, args) is None]
    if world.task and not (world.it.guessing or (others and serves_both_versions(world))):
        world.misuse(
            refusal.kind,
            span or span_of(args.node),
            f"on Airflow {world.major}, {refusal.detail}" if others else refusal.detail,
            world.task,
            instead=refusal.advice,
            corrections=renamed(None if span else args.node, refusal.wrong, refusal.meant),
        )
    return False


def _refusal(interface: Interface, owner: str, name: str, args: Args) -> Refusal | None:
    method = f"{owner}.{name}"
    instead = interface.instead.get(method, "")
    if (parameters := interface.methods.get(method)) is None:
        siblings = (each.partition(".")[2] for each in interface.methods if each.startswith(owner))
        meant = None if instead else nearest_identifier(name, siblings)
        return Refusal(
            MisuseKind.NO_SUCH_METHOD, f"{_OWNERS[owner]} has no `{name}`", instead, name, meant
        )
    if found := misfit(name, parameters, args):
        instead = interface.instead.get(f"{method} {found.name}", instead)
        meant = None if instead else found.meant
        return Refusal(MisuseKind.BAD_ARGUMENTS, found.detail, instead, found.name, meant)
    by_position = "key" in parameters.by_position
    key = args.get(parameters.by_position.index("key") if by_position else None, "key")
    # Airflow 2 reads `key=None` as any key, and stores a number or "" as the text that it gives.
    if key is NONE and (interface.major == 3 or "value" in parameters.required):
        return Refusal(MisuseKind.BAD_KEY, "`key=None` is refused")
    if interface.major == 3 and (type(key) is Const or (type(key) is Str and not key.text)):
        return Refusal(MisuseKind.BAD_KEY, "a key must be text, and not empty")
    return None


def broken_call(world: World, name: str, node: Node) -> Value:
    """What a refused call was meant to push or pull is unknown, so no other finding follows."""
    if world.task:
        pushes, pulls = ("pull" not in name and "get" not in name), "push" not in name
        world.task.unseen(node, "this call cannot work", pushes=pushes, pulls=pulls)
    return PLAIN


def check_operator_arguments(world: World, task: TaskState, operator: str) -> None:
    """The switches for XCom and the context that Airflow 1's operators had."""
    versions = interfaces(world.major)
    dropped = frozenset.intersection(*(each.dropped_arguments for each in versions))
    for name in sorted(dropped & task.keywords.keys()):
        # Files written for Airflow 1 often stay in a project that has moved on to 2.
        is_old = operator in world.it.catalog.words.airflow_1_operators or not world.version
        may_be_1 = is_old and world.major == 2
        if not (may_be_1 or world.major == 1 or task.guessed or serves_both_versions(world)):
            always = all(name in each.dropped_arguments for each in interfaces(None))
            kind = MisuseKind.DROPPED_ARGUMENT if always else MisuseKind.DROPPED_IN_3
            instead = versions[0].instead[name]
            span = span_of(task.argument_nodes.get(name) or task.node)
            world.misuse(kind, span, f"`{name}=`", task, instead=instead)
