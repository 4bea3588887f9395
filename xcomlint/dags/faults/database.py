"""Reaching XCom through the metadata database, which Airflow 3 keeps from a task."""

from astroid import nodes

from xcomlint.dags.faults.certainty import serves_both_versions
from xcomlint.dags.world import World
from xcomlint.model.facts import MisuseKind
from xcomlint.source.tree import Node, span_of


def check_database_access(world: World, node: Node, detail: str) -> bool:
    """Report the access if it cannot work, and say whether it can."""
    if world.major != 3 or world.task is None:
        return True
    if not serves_both_versions(world):
        world.misuse(MisuseKind.DATABASE, span_of(node), detail, world.task)
    return False


def note_query(world: World, node: Node) -> None:
    """The running task names the XCom table or one of its columns in a query."""
    if (task := world.task) is None:
        return
    task.unseen(node, "it queries the XCom table itself", pushes=False)
    while isinstance(node.parent, (nodes.Attribute, nodes.Call, nodes.Compare, nodes.Keyword)):
        node = node.parent
    # A query may be built over several statements, and the first of them already fails.
    if node.frame() not in task.querying:
        task.querying.add(node.frame())
        check_database_access(world, node, "it queries the XCom table")
