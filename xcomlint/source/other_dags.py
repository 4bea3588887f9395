"""The DAGs that a file's pulls may name, seen without following its code."""

import re

from astroid import nodes

from xcomlint.model.api_names import PULLS
from xcomlint.model.names import HOLE
from xcomlint.source.queries import argument, dotted_name, find_all, joined_pieces, text_pattern
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node, once_per_node

_CLASSES = ("XCom", "XComModel")
_ATOM = r"""(?:[\w.]++|f?'[^'\\\n]*+'|f?"[^"\\\n]*+")"""
_VALUE = rf"(?:{_ATOM}|\[\s*+(?:{_ATOM}[,\s]*+)*+\])\s*+"
_OPTION = rf"(?!dag_id)\w++\s*+=\s*+{_VALUE}"
_MAY_NAME_DAG = re.compile(
    rf"xcom_pull(?!\(\s*+(?:(?:{_OPTION}|{_VALUE})(?:,\s*+{_OPTION})*+,?\s*+)?\))"
)
"""Any mention but a simple call: not `xcom_pull("a", key="k")`, but `xcom_pull("a", dag_id=D)`."""


def dags_pulled_from(path: str, sources: Sources) -> set[str]:
    """An id that the code computes is a `HOLE`. A file with only simple pulls is not parsed."""
    if not any(word in sources.disk.bytes_of(path) for word in (b"xcom_pull", b"XCom")):
        return set()
    text = sources.text(path) or ""
    if not path.endswith(".py"):  # a template, or a DAG in YAML
        return {HOLE} if _MAY_NAME_DAG.search(text) else set()
    tree = sources.tree(path) if "XCom" in text or _MAY_NAME_DAG.search(text) else None
    return _ids_in(tree) if tree else set()


@once_per_node
def _ids_in(tree: Node) -> set[str]:
    names = [dotted_name(each)[-1] for each in find_all(tree, nodes.Name, nodes.Attribute)]
    names += [name for each in find_all(tree, nodes.ImportFrom) for name, _ in each.names]
    if any(name in _CLASSES for name in names):
        return {HOLE}
    if any(map(_MAY_NAME_DAG.search, _texts_in(tree))):  # in a template
        return {HOLE}
    methods = (each for each in find_all(tree, nodes.Attribute) if each.attrname in PULLS)
    return set(filter(None, map(_id_given_to, methods)))


def _texts_in(tree: Node) -> list[str]:
    """Each string, with the pieces that `+` and f-strings join."""
    pieces = find_all(tree, nodes.Const, nodes.JoinedStr, nodes.BinOp)
    return [text_pattern(each) for each in pieces if not joined_pieces(each.parent)]


def _id_given_to(method: Node) -> str | None:
    call = method.parent
    if type(call) in (nodes.Attribute, nodes.AssignAttr):  # a mock's, as in `.return_value`
        return None
    if type(call) is not nodes.Call or call.func is not method:
        return HOLE
    if nodes.Starred in map(type, call.args) or any(each.arg is None for each in call.keywords):
        return HOLE
    if (given := argument(call, "dag_id", 1)) is None:
        return None
    if type(given) is nodes.Const:
        return given.value if type(given.value) is str else None
    return HOLE
