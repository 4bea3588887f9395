"""Reading the arguments of `xcom_pull`, in Python or in a template."""

from xcomlint.dags.build.tasks import TaskValue
from xcomlint.dags.faults.xcom_calls import check_call
from xcomlint.dags.state import native
from xcomlint.dags.world import World
from xcomlint.dags.xcom.value_types import kinds_of, plain_form
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import key_of, known_text, options, parts, present, walk
from xcomlint.interp.values.kinds import NONE, Const, Data, Map, Seq, Str, Value
from xcomlint.model.dag import Indexes, Pull, PullVia
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.model.span import Span
from xcomlint.model.value_type import Kind


def pulls_of(world: World, args: Args, span: Span, via: PullVia) -> list[Pull]:
    """One pull for each way in which the call can be meant; none if it cannot work."""
    if via is not PullVia.CALL and not check_call(world, "ti", "xcom_pull", args, span):
        return []
    if fault := _fault(world, args):
        if not world.it.guessing:
            world.misuse(fault[0], span, fault[1], world.task)
        return []
    it, task = world.it, world.task
    assert task is not None
    unseen = args.more_keywords or args.more_positional
    dag_ids = _names(args.get(1, "dag_id") or NONE)
    own_dag = task.dag.dag_id if task.dag else HOLE
    other_dag = next(
        (name for name in dag_ids if name not in (None, own_dag) or name == HOLE), None
    )
    prior = it.truth(args.get(3, "include_prior_dates") or NONE, args.node)
    names_run = args.keywords.get("run_id", NONE) is not NONE or unseen is not None
    base = Pull(
        span,
        via,
        None,
        dag_id=other_dag,
        other_runs=prior is not False or "run_id" in args.keywords,
        prior_dates=bool(prior),
        names_run=names_run,
        map_indexes=_indexes(args.keywords.get("map_indexes")),
        default=_shown(args.keywords.get("default", NONE)),
        has_default="default" in args.keywords or _is_survey(args.get(0, "task_ids") or NONE),
    )
    keys = _names(args.get(2, "key") or unseen or Str(RETURN_KEY))
    targets = _targets(args.get(0, "task_ids") or unseen or NONE)
    given = args.get(0, "task_ids") or NONE
    sure = len(keys) == len(targets) == 1 and not (type(given) is Seq and given.rest)
    return [
        base._replace(task_ids=ids, many=many, key=key, tested=not sure)
        for ids, many in targets
        for key in keys
    ]


def _indexes(value: Value | None) -> Indexes | None:
    if value is None:
        return None
    if value is NONE:
        return Indexes.NONE
    if all(type(each) is Seq for each in options(value)):
        return Indexes.SEVERAL
    scalars = (type(each) is Data and each.table.facts.shape == "scalar" for each in options(value))
    return Indexes.ONE if kinds_of(value) == (Kind.NUMBER,) or all(scalars) else Indexes.UNKNOWN


def _shown(default: Value) -> str | None:
    if default is NONE:
        return None
    if isinstance(default, (Seq, Map)) and not parts(default):
        return "[]" if type(default) is Seq else "{}"
    is_plain = type(default) is Const or known_text(default) is not None
    return repr(key_of(default)) if is_plain else "..."


def _is_survey(ids: Value) -> bool:
    """Whether the pull asks all of `upstream_task_ids`, and so expects some to have nothing."""
    origins = (each.origin for each in walk([ids]) if type(each) is Str)
    return any(getattr(origin, "attrname", "").endswith("task_ids") for origin in origins)


def _names(value: Value) -> list[str | None]:
    if value is NONE:
        return [None]
    texts = (plain_form(each) or each for each in present(value))
    names = [each.text if type(each) is Str else HOLE for each in texts]
    return [HOLE] if HOLE in names else list(dict.fromkeys(names))


def _targets(value: Value) -> list[tuple[tuple[str, ...] | None, bool]]:
    candidates = present(value)
    if not any(type(each) is Seq for each in candidates):
        return [(None if name is None else (name,), False) for name in _names(value)]
    targets: list[tuple[tuple[str, ...] | None, bool]] = []
    for each in candidates:
        items = parts(each) if type(each) is Seq else [each]
        names = [[name or HOLE for name in _names(item)] for item in items]
        if type(each) is Seq and each.rest:  # any number of these
            targets.append((tuple(name for some in names for name in some), True))
        elif len(names) == 1:
            targets += [((name,), type(each) is Seq) for name in names[0]]
        else:
            targets.append((tuple(some[0] if len(some) == 1 else HOLE for some in names), True))
    return targets


def _fault(world: World, args: Args) -> tuple[MisuseKind, str] | None:
    ids = args.get(0, "task_ids")
    if native(ids, TaskValue):
        return MisuseKind.BAD_ARGUMENTS, "`task_ids` is an operator, not its id"
    second = args.get(1)
    if (
        type(second) is Str
        and second.known
        and args.get(2, "key") is None
        and _is_key(world, second.text, args)
    ):
        return (
            MisuseKind.KEY_AS_DAG_ID,
            f"the second positional argument, `{second.text}`, is `dag_id`",
        )
    return None


def _is_key(world: World, text: str, args: Args) -> bool:
    """Whether what stands in the place of a DAG's id is surely meant as a key."""
    task, ids = world.task, args.first
    if task is None or task.dag is None or any(dag.dag_id == text for dag in world.dags):
        return False
    producer = task.dag.by_id.get(ids.text) if type(ids) is Str else None
    return text == RETURN_KEY or (
        producer is not None and "include_prior_dates" not in args.keywords
    )
