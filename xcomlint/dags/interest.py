"""How closely task code has to be followed. Its text is read generously: in doubt, closely."""

import re
from enum import Enum
from functools import reduce
from operator import or_

from astroid import nodes

from xcomlint.dags.run.context import TaskInstance
from xcomlint.interp.machine import Machine
from xcomlint.interp.reach import AMBIENT, FIRST_HOST_FLAG, UNSEEN, is_watched, reach
from xcomlint.interp.values.joins import walk
from xcomlint.interp.values.kinds import NONE, Args, Bound, Function, Value
from xcomlint.source.signature import signature_of
from xcomlint.source.tree import Node, body_of, lines_of, once_per_node, words_of

USES_CONTEXT, PUSHES, READS_VARIABLE = (FIRST_HOST_FLAG << shift for shift in range(3))

_AMBIENT_WORDS = ("get_current_context", "XCom", "TaskInstance", "get_task_instance", "Variable")
_AMBIENT = re.compile(
    r"get_current_context|\bXCom\b|TaskInstance[(.]|get_task_instance|Variable\.(set|update)"
)
_RUNS_OPERATOR = re.compile(r"super\(.*\)\.execute\(|\.execute\(\s*(self,|context|ctx|kwargs|\*)")
_MAY_RETURN_DATA = re.compile(
    r"""\breturn\b(?![ \t]*(?:None|True|False|\d+|'\w*'|"\w*")?[ \t]*$)""", re.M
)
_OPAQUE_WORDS = ("ti", "task_instance", "locals")


class Interest(Enum):
    NONE = "it can touch no XCom"
    EFFECTS = "it computes nothing that is pushed, but what it does with its arguments matters"
    VALUES = "its values matter"


@once_per_node
def own_reach(statement: Node) -> int:
    """What a statement's own text may do to XCom and to Variables."""
    text, words = lines_of(statement), words_of(statement)
    flags = READS_VARIABLE * ("Variable" in words)
    if not words.isdisjoint(_AMBIENT_WORDS) and _AMBIENT.search(text):
        flags |= AMBIENT
    if "xcom_push" in text or "defer" in words:
        flags |= PUSHES
    pulls = "xcom_pull" in text or "render_template" in words
    if pulls or ("execute" in words and _RUNS_OPERATOR.search(text)):
        flags |= USES_CONTEXT
    return flags


def follow_call(
    it: Machine, callee: Value, function: Function, args: Args, *, stored: bool
) -> Value:
    """Call task code as closely as it needs. `stored` says whether its result may be pushed."""
    interest = _interest_in(it, callee, function, args, stored)
    if interest is Interest.NONE:
        return NONE
    outer, it.effects_only = it.effects_only, interest is Interest.EFFECTS
    result = it.call(callee, args)
    it.effects_only = outer
    return result


def _interest_in(
    it: Machine, callee: Value, function: Function, args: Args, stored: bool
) -> Interest:
    if function.inner or (stored and _may_return_data(function.node)):
        return Interest.VALUES
    bound = [*callee.positional, *callee.keywords.values()] if type(callee) is Bound else []
    given = walk([*bound, *args.values()], attributes=True)
    flags = reduce(or_, (reach(it, each) for each in (function, *given)))
    # The ids of its own pulls may be computed by any of its helpers.
    if flags & (it.never_passed_over | PUSHES) or "xcom_pull" in lines_of(function.node):
        return Interest.VALUES
    pulled = any(is_watched(each) and type(each) is not TaskInstance for each in given)
    if pulled or (stored and returns_a_value(function.node)):
        return Interest.EFFECTS
    may_use_context = flags & (USES_CONTEXT | UNSEEN) and _may_hand_on_context(function.node)
    return Interest.EFFECTS if may_use_context else Interest.NONE


@once_per_node
def _may_return_data(function: Node) -> bool:
    is_lambda = type(function) is nodes.Lambda
    return is_lambda or (
        "return" in words_of(function) and bool(_MAY_RETURN_DATA.search(lines_of(function)))
    )


@once_per_node
def _may_hand_on_context(function: Node) -> bool:
    """False if each parameter is at most looked into, as in `context["ds"]`."""
    if not words_of(function).isdisjoint(_OPAQUE_WORDS):
        return True
    signature, text = signature_of(function), lines_of(function)
    names = filter(None, (*signature.names, signature.kwarg, signature.vararg))
    # The signature itself holds one bare mention of each.
    return any(
        len(re.findall(rf"\b{name}\b(?![.\[])", text)) > 1 for name in names if name != "self"
    )


@once_per_node
def returns_a_value(function: Node) -> bool:
    if type(function) is nodes.Lambda or "return" not in words_of(function):
        return False
    scopes = (nodes.FunctionDef, nodes.ClassDef)
    own = (each for each in body_of(function) if not isinstance(each, scopes))
    returns = (each for statement in own for each in statement.nodes_of_class(nodes.Return, scopes))
    return any(each.value and getattr(each.value, "value", True) is not None for each in returns)
