"""Joins the two ends of a pull that names another DAG."""

from collections.abc import Sequence

from xcomlint.graph.xcom import Xcom
from xcomlint.model.dag import Dag, Pull, Task
from xcomlint.model.links import Link, Links
from xcomlint.model.names import display, is_known
from xcomlint.model.span import Note


class OtherDags:
    def __init__(self, dags: Sequence[Dag]) -> None:
        self._dags = dags
        self._pulls: list[tuple[Dag, Task, Pull]] = [
            (dag, task, pull)
            for dag in dags
            for task in dag.tasks
            for pull in task.pulls
            if pull.dag_id is not None and is_known(pull.dag_id)
        ]

    def join(self, xcoms: list[Xcom], links: Links) -> None:
        """Tell one DAG's edges who reads them elsewhere, and what they read from elsewhere."""
        for dag, task, pull in self._pulls:
            for link in links.sources_from_outside(task, pull):
                text = f"`{task.task_id}` in DAG `{dag.dag_id}`"
                _leaving(xcoms, link).read_elsewhere.append(Note(pull.span, display(text)))
            if dag is links.dag:
                self._add_pushes(xcoms, task, pull)

    def _add_pushes(self, xcoms: list[Xcom], task: Task, pull: Pull) -> None:
        sources = (Links(dag) for dag in self._dags if dag.dag_id == pull.dag_id)
        for link in (each for links in sources for each in links.sources_from_outside(task, pull)):
            for xcom in xcoms:
                ends = (xcom.producer, xcom.consumer) == (link.producer.task_id, task.task_id)
                if ends and pull in xcom.pulls and link.push not in xcom.pushes:
                    xcom.pushes.append(link.push)


def _leaving(xcoms: list[Xcom], link: Link) -> Xcom:
    """The edge on which the pushed value leaves its DAG."""
    wanted = link.producer.task_id, None, link.push.key
    xcom = next(
        (each for each in xcoms if (each.producer, each.consumer, each.key) == wanted), None
    )
    if xcom is None:
        xcoms.append(xcom := Xcom(*wanted, pushes=[link.push]))
    return xcom
