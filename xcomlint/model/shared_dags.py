"""A DAG that several files build: one makes it, and others import it and add to it."""

from collections.abc import Sequence

from xcomlint.model.dag import Dag
from xcomlint.model.grouping import grouped
from xcomlint.model.names import HOLE
from xcomlint.model.span import Note, Span


def fullest_versions(dags: Sequence[Dag]) -> tuple[Dag, ...]:
    """A file's version gives way to that of a file which imports it and adds to it."""
    extended = {(dag.span, dag.dag_id, path) for dag in dags for path in dag.imported_from}
    kept = [dag for dag in dags if (dag.span, dag.dag_id, dag.path) not in extended]
    versions = grouped((_origin(dag), dag) for dag in kept if dag.imported_from)
    return tuple(_beside(dag, versions[_origin(dag)]) if dag.imported_from else dag for dag in kept)


def _origin(dag: Dag) -> tuple[Span, str, str]:
    return dag.span, dag.dag_id, dag.imported_from[0]


def _beside(dag: Dag, versions: list[Dag]) -> Dag:
    """Files that add to one DAG without importing each other each see only their own part."""
    if len(versions) == 1:
        return dag
    gap = Note(dag.span, "other files add to this DAG as well")
    partial = dag._replace(more_tasks=True, unseen_ids=(HOLE,), more_edges=True)
    return partial._replace(gaps=(*dag.gaps, gap))
