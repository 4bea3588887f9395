"""Repairs of a pull whose task id has one right answer. They change behaviour on purpose."""

from typing import NamedTuple

from astroid import nodes

from xcomlint.fix.code.syntax import (
    SEQUENCES,
    constant,
    contains,
    has_unpacking,
    last_name,
    node_at,
)
from xcomlint.fix.code.templates import address_of
from xcomlint.fix.edits import Action, Edit
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.model.dag import Pull, PullVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.repairs import only_pusher_id, prefixed_id
from xcomlint.source.queries import argument, text_pattern
from xcomlint.source.written_calls import written_pulls


class Repair(NamedTuple):
    text: str
    edits: tuple[Edit, ...]
    task_ids: tuple[str, ...] = ()  # those that a pull names afterwards


def repair_pull(evidence: Evidence, finding: Finding) -> Repair | None:
    """Only if every task that runs the pull needs the same change."""
    faulty = [use.site for use in finding.uses if isinstance(use.site, Pull)]
    if not faulty or faulty[0].span != finding.span:
        return None
    uses = evidence.model.pull_sites.get(faulty[0].span, [])
    changes = {tuple(_new_ids(use).items()) for use in uses if _is_candidate(use, uses)}
    if len(changes) != 1 or not (pairs := changes.pop()):
        return None
    edits = [_rename(evidence, uses[0], old, new) for old, new in pairs]
    if None in edits or any(_would_get_reference(use, new) for use in uses for _, new in pairs):
        return None
    names = tuple(new for _, new in pairs)
    text = "pull from " + ", ".join(f"`{name}`" for name in names)
    return Repair(text, tuple(filter(None, edits)), names)


def _is_candidate(use: PullUse, uses: list[PullUse]) -> bool:
    """A template may hold several pulls under one span; its sound ones need no change."""
    if use.pull.via is not PullVia.TEMPLATE:
        return True
    siblings = (other for other in uses if other.task is use.task and other is not use)
    return bool(_new_ids(use)) or not any(map(_new_ids, siblings))


def _new_ids(use: PullUse) -> dict[str, str]:
    """Each id to replace, and its replacement. The empty id stands for a missing argument."""
    links, task, pull = use
    ids = pull.task_ids or ()
    if pull.dag_id is not None:
        return {}
    if missing := [name for name in ids if not links.tasks_named(name)]:
        found = {name: prefixed_id(links, task, name) or "" for name in missing}
    elif pull.key != RETURN_KEY and len(ids) < 2:
        found = {"".join(ids): only_pusher_id(links, task, pull) or ""}
    else:
        found = {}
    is_change = all(new != old and _is_plain_id(new) for old, new in found.items())
    return found if is_change else {}


def _is_plain_id(name: str) -> bool:
    """One that can be put between any quotes."""
    return bool(name) and all(each.isalnum() or each in "_.-" for each in name)


def _would_get_reference(use: PullUse, task_id: str) -> bool:
    pushes = use.links.by_id[task_id].pushes
    return not use.pull.loaded_keys and any(
        p.content.saved and p.key == use.pull.key for p in pushes
    )


def _rename(evidence: Evidence, use: PullUse, old: str, new: str) -> Edit | None:
    _, task, pull = use
    if not pull.span.path.endswith(".py"):
        return None
    tree = evidence.files.tree(pull.span.path)
    if pull.via is PullVia.TEMPLATE and contains(task.span, pull.span):
        string = node_at(tree, pull.span, nodes.JoinedStr, nodes.Const)
        naming = [p for p in written_pulls(text_pattern(string)) if old in address_of(p).task_ids]
        # A wrong key is repaired for that pull alone, so no other pull may name the same task.
        is_sole = len(naming) == 1 and _times_quoted(old, naming[0].arguments or "") == 1
        return Edit(string, Action.SET_TASK_ID, old, new) if is_sole else None
    call = node_at(tree, pull.span, nodes.Call) if pull.via is PullVia.CALL else None
    if call is None or last_name(call.func) != "xcom_pull" or has_unpacking(call):
        return None
    ids = argument(call, "task_ids", 0)
    if ids is None:
        return None if old else Edit(call, Action.SET_KEYWORD, "task_ids", f'"{new}"')
    listed = ids.elts if isinstance(ids, SEQUENCES) else [ids]
    literal = next((each for each in listed if constant(each) == old), None)
    return literal and Edit(literal, Action.SET_TASK_ID, old, new)


def _times_quoted(name: str, text: str) -> int:
    return text.count(f"'{name}'") + text.count(f'"{name}"')
