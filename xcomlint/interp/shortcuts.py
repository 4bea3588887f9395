"""Calls that need not be followed: most of a task's code only does work, or repeats itself."""

import re
from collections.abc import Hashable

from astroid import nodes

from xcomlint.interp.machine import Machine, Special
from xcomlint.interp.reach import SHARED_STATE, can_be_filled, is_watched, reach
from xcomlint.interp.values.joins import options, walk
from xcomlint.interp.values.kinds import (
    Args,
    Const,
    Data,
    External,
    Function,
    Instance,
    Str,
    Unknown,
    Value,
)
from xcomlint.source.tree import Node, body_of, lines_of, once_per_node, words_of

_HAS_EFFECT = re.compile(
    r"\.(?:append|extend|update|add)\(|\+=|xcom|\bglobal\b|^\s*[A-Z_]+\[", re.M
)
_LOGS = re.compile(r"(?:print|[\w.]*log\w*\.(?:debug|info|warning|error|exception))\(", re.I)
_DOES_MORE = re.compile(r"\w(?<!len)\(|\bfor\b|:=|\[")
_FILLED_LATER = ("file", "stream", "cursor")
_FORMULA_NAMES = {"str", "int", "len", "min", "max", "abs", "round"}
_LONGEST_FORMULA = 10  # lines


def can_pass_over(it: Machine, function: Function, args: Args) -> bool:
    """Whether a call in a task cannot change anything that we want to know."""
    if not it.effects_only and type(getattr(args.node, "parent", None)) is not nodes.Expr:
        return False
    given = walk(args.values(), attributes=True)
    if any(map(is_watched, given)) or (not it.effects_only and any(map(can_be_filled, given))):
        return False
    changes_state = not it.effects_only or _has_effect(function.node)
    matters = it.never_passed_over | SHARED_STATE * changes_state
    return not any(reach(it, each) & matters for each in (function, *given))


def only_logs(it: Machine, statement: Node) -> bool:
    """Whether a statement only prints values, of which none is watched."""
    if not _is_plain_log(statement):
        return False
    names = it.frame.scope.names
    printed = (names[name] for name in words_of(statement) & names.keys())
    return not any(isinstance(each, Special) and each.watched for each in printed)


@once_per_node
def _is_plain_log(statement: Node) -> bool:
    text = lines_of(statement)
    match = _LOGS.match(text, statement.col_offset)
    return match is not None and not _DOES_MORE.search(text, match.end())


def repeat_key(it: Machine, function: Function, args: Args) -> Hashable:
    """Calls with equal keys give the same and do nothing new. None if there is no telling."""
    # While DAGs are built, any other call may be one that makes a task.
    repeatable = not _has_effect(function.node) if it.in_task else _is_formula(function.node)
    if not repeatable or function.scope.parent is not None or not it.callers:
        return None
    key: list[object] = [function, it.run, *args.keywords]
    for value in args.values():
        if type(value) is Str and not value.embedded:
            key.append(value.text)
        elif type(value) is Const:
            key.append((type(value.value), value.value))
        elif isinstance(value, (Unknown, External)):
            key.append(value)
        elif type(value) is Instance and it.in_task:
            key.append((value, *value.attributes.values()))
        else:
            return None
    return tuple(key)


def can_be_shared(result: Value, args: Args) -> bool:
    """Whether no caller can change the result, or it is one that the object keeps anyway."""
    owner = args.first
    kept = (
        {each for value in owner.attributes.values() for each in options(value)}
        if type(owner) is Instance
        else ()
    )
    return all(each in kept or _is_fixed(each) for each in options(result))


def _is_fixed(value: Value) -> bool:
    if type(value) is Data:
        return value.table.name not in _FILLED_LATER
    return isinstance(value, (Str, Const, Unknown))


@once_per_node
def _has_effect(function: Node) -> bool:
    return bool(_HAS_EFFECT.search(lines_of(function)))


@once_per_node
def _is_formula(function: Node) -> bool:
    """Whether it only computes from its parameters, with built-in functions."""
    if function.end_lineno - function.lineno > _LONGEST_FORMULA:
        return False
    body = [function.body] if type(function) is nodes.Lambda else body_of(function)
    names = {each.name for statement in body for each in statement.nodes_of_class(nodes.Name)}
    imports = (
        each
        for statement in body
        for each in statement.nodes_of_class((nodes.Import, nodes.ImportFrom))
    )
    return names <= function.locals.keys() | _FORMULA_NAMES and not any(imports)
