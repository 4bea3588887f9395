"""Joins the two ends of a pull that names another DAG."""

from xcomlint.graph.xcom import Xcom
from xcomlint.model.index import Index
from xcomlint.model.links import Link, Links
from xcomlint.model.names import display, is_known
from xcomlint.model.span import Note


def join_other_dags(xcoms: list[Xcom], links: Links, project: Index) -> None:
    """Tell one DAG's edges who reads them elsewhere, and what they read from elsewhere."""
    for reader, task, pull in project.cross_dag_pulls:
        if not is_known(pull.dag_id or ""):
            continue
        for link in links.sources_from_outside(task, pull):
            text = f"`{task.task_id}` in DAG `{reader.dag.dag_id}`"
            _leaving(xcoms, link).read_elsewhere.append(Note(pull.span, display(text)))
        for source in project.dags_with_id(pull.dag_id or "") if reader.dag is links.dag else ():
            for link in source.sources_from_outside(task, pull):
                _add_push(xcoms, link)


def _add_push(xcoms: list[Xcom], link: Link) -> None:
    for xcom in xcoms:
        ends = (xcom.producer, xcom.consumer) == (link.producer.task_id, link.consumer.task_id)
        if ends and link.pull in xcom.pulls and link.push not in xcom.pushes:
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
