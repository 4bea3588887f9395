"""What a library's operator returns and pushes, as the catalogue and its arguments show."""

from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.traffic import record_push
from xcomlint.interp.api import BODY, RECEIPT, apply_rule, is_text
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import present
from xcomlint.interp.values.kinds import NONE, PLAIN, Data, Str, Value
from xcomlint.model.dag import PushVia
from xcomlint.model.names import RETURN_KEY
from xcomlint.source.tree import Node


def library_result(world: World, task: TaskState) -> Value:
    """The value that `execute` returns. Its other pushes go to the running task."""
    it, facts, node, running = world.it, task.facts, task.node, world.task
    assert running is not None
    if facts.keys is None:
        text = f"`{task.operator}` is not in the catalogue"
        running.unseen(node, text, pulls=task.foreign)
    for key in facts.keys or ():
        record_push(world, PushVia.OPERATOR, node, key, PLAIN)
    if facts.result is None:
        return NONE
    defaults: dict[str, Value] = {name: Str(text) for name, text in facts.defaults.items()}
    inherited = {name: task.setting(name) for name in (*defaults, facts.result.through)}
    given = defaults | {name: value for name, value in inherited.items() if value} | task.rendered
    args = Args(node, (), given)
    result = apply_rule(it, facts.result, None, args)
    if type(result) is Data and result.table.name == RECEIPT:
        return it.small(node, "text")
    if type(result) is Data and result.bulk and facts.result.method and is_text(result):
        # A GET often only starts a job, so its text is bulk only if a reader parses it.
        result = Data(it.catalog.type(BODY), node, result.bulk)
    if type(result) is Data and result.bulk and facts.result.sql:
        # Most statements that operators run give no rows, so only a query that we can read counts.
        result.bulk = result.bulk._replace(only_if_read=True)
    return result


def push_library_result(world: World, task: TaskState, result: Value, site: Node) -> None:
    key: Value = (
        task.rendered.get(task.facts.result_key, NONE) if task.facts.result_key else Str(RETURN_KEY)
    )
    if (
        present(result)
        and key is not NONE
        and (task.do_xcom_push is not False or task.facts.result_key)
    ):
        record_push(world, PushVia.OPERATOR, site, world.it.text_of(key, task.node).text, result)
    if task.multiple_outputs is not False:
        task.unseen(task.node, "the keys of its result are not known", pulls=False)
