"""Which line of the code pushed a stored key."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xcomlint.model.dag import Dag, Push, Runs, Task
from xcomlint.model.finding import Category, Finding
from xcomlint.model.grouping import grouped
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, RETURN_KEY, is_known, may_match
from xcomlint.model.span import Span

_AIRFLOWS_KEYS = ("skipmixin_key", "trigger_run_id", "_link_")


class Source(NamedTuple):
    span: Span  # the push; or the task, when the push is in code that the analysis cannot see
    certain: bool  # false when an id in the code is known only in part, and merely fits
    finding: Finding | None
    alternatives: tuple[Span, ...] = ()  # other pushes of the same key


def is_payload_finding(finding: Finding | None) -> bool:
    return finding is not None and finding.category is Category.PAYLOAD


class PushFinder:
    def __init__(self, dags: Sequence[Dag], findings: Iterable[Finding]) -> None:
        self._by_id = grouped((dag.dag_id, Links(dag)) for dag in dags)
        self._patterns = [dag_id for dag_id in self._by_id if not is_known(dag_id)]
        self._findings: dict[Span, Finding] = {}
        for finding in sorted(findings, key=lambda each: not is_payload_finding(each)):
            self._findings.setdefault(finding.span, finding)

    def find(self, dag_id: str, task_id: str, key: str) -> Source | None:
        candidates = [
            (_known_length(links.dag.dag_id, task.task_id), source)
            for links in self._dags_named(dag_id)
            for task in links.tasks_named(task_id)
            # Names of which nothing is known would fit every row.
            if _known_length(links.dag.dag_id, task.task_id)
            and (source := self._in_task(links.dag, task, key))
        ]
        return max(candidates, key=lambda each: each[0])[1] if candidates else None

    def may_hide(self, dag_id: str) -> bool:
        """Whether the DAG may have tasks that the analysis did not find."""
        return any(links.dag.more_tasks for links in self._by_id.get(dag_id, ()))

    def _dags_named(self, dag_id: str) -> list[Links]:
        if dag_id in self._by_id:
            return self._by_id[dag_id]
        fitting = (pattern for pattern in self._patterns if may_match(dag_id, pattern))
        return [links for pattern in fitting for links in self._by_id[pattern]]

    def _in_task(self, dag: Dag, task: Task, key: str) -> Source | None:
        certain = is_known(dag.dag_id) and is_known(task.task_id)
        is_airflows = key.startswith(_AIRFLOWS_KEYS)
        pushes = [push for push in task.pushes if push.key == key]
        if not pushes and not is_airflows and key != RETURN_KEY:
            pushes = [push for push in task.pushes if may_match(key, push.key)]
        if pushes:
            first, *others = dict.fromkeys(push.span for push in sorted(pushes, key=self._blame))
            return Source(first, certain, self._findings.get(first), tuple(others))
        if is_airflows or task.unseen_pushes or task.runs not in (Runs.FUNCTION, Runs.ISOLATED):
            return Source(task.span, certain, None)
        return None

    def _blame(self, push: Push) -> tuple[bool, bool, int]:
        """Of several pushes, the one that is likeliest to be heavy sorts first."""
        flagged = is_payload_finding(self._findings.get(push.span))
        return not flagged, push.content.payload is None, -_known_length(push.key)


def _known_length(*names: str) -> int:
    return sum(len(name.replace(HOLE, "")) for name in names)
