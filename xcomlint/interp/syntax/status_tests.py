"""How a test of a response's status comes out for 200, the code of a response with data."""

from http import HTTPStatus

from astroid import nodes

from xcomlint.catalog.words import Words
from xcomlint.interp.values.joins import all_hold
from xcomlint.source.tree import Node

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def status_in(words: Words, test: Node) -> Node:
    """The operand of a comparison that is a status code, such as `response.status_code`."""
    operands = [test.left, *(right for _, right in test.ops)]
    return next((e for e in operands if getattr(e, "attrname", "") in words.status_codes), None)


def on_success(test: Node, status: Node) -> bool | None:
    outcomes, left = set(), test.left
    for op, right in test.ops:
        if left is status:
            outcomes.add(_holds(op, right))
        else:
            outcomes.add(_holds(_MIRRORED.get(op, op), left) if right is status else None)
        left = right
    return all_hold(outcomes)


def _holds(op: str, other: Node) -> bool | None:
    given = list(map(_code, getattr(other, "elts", [other])))
    if not given or len(codes := list(filter(None, given))) < len(given):
        return None
    by_order = {"<": codes[0] > 200, "<=": codes[0] >= 200, ">": codes[0] < 200}
    by_order[">="] = not by_order["<"]
    return by_order.get(op, (200 in codes) == (op in ("==", "in", "is")))


def _code(node: Node) -> int | None:
    """A number, or a name such as `HTTPStatus.OK` or `requests.codes.ok`."""
    if type(node) is nodes.Attribute:
        return HTTPStatus.__members__.get(node.attrname.upper())
    return node.value if type(node) is nodes.Const and type(node.value) is int else None
