"""Whether a file holds a pull that may name a DAG, seen without following its code."""

import re
from collections.abc import Set

from astroid import nodes

from xcomlint.source.queries import find_all
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node, once_per_node

_PULL_WORDS = (b"xcom_pull", b"XCom")
"""A file that holds neither need not be parsed."""

_WORD = re.compile(r"[\w.-]+")  # all that Airflow allows in an id


def may_pull_from_other_dag(path: str, sources: Sources) -> bool:
    data = sources.disk.bytes_of(path)
    tree = sources.tree(path) if any(word in data for word in _PULL_WORDS) else None
    return tree is not None and _holds_such_a_pull(tree)


def names_any(path: str, dag_ids: Set[str], sources: Sources) -> bool:
    """Whether one of the ids is a string in the file, or a word in one, as in a template."""
    tree = sources.tree(path)
    texts = (each.value for each in find_all(tree, nodes.Const)) if tree else ()
    return any(not dag_ids.isdisjoint(_WORD.findall(t)) for t in texts if isinstance(t, str))


@once_per_node
def _holds_such_a_pull(tree: Node) -> bool:
    kinds = (nodes.Attribute, nodes.ImportFrom, nodes.Const)
    return any(map(_may_name_dag, tree.nodes_of_class(kinds)))


def _may_name_dag(node: Node) -> bool:
    if isinstance(node, nodes.ImportFrom):
        return any(name.endswith("XCom") for name, _ in node.names)
    if isinstance(node, nodes.Const):  # a template, or a part of one
        text = node.value if isinstance(node.value, str) else ""
        return "xcom_pull" in text and ("dag_id" in text or "task_ids" not in text)
    if not node.attrname.endswith("xcom_pull"):
        return bool(node.attrname.endswith("XCom"))
    call = node.parent
    if not isinstance(call, nodes.Call) or call.func is not node:
        return True
    if len(call.args) > 1 or any(isinstance(each, nodes.Starred) for each in call.args):
        return True
    return any(each.arg in ("dag_id", None) for each in call.keywords)
