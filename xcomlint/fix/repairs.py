"""Small repairs with one right answer. They change behaviour on purpose."""

import ast
import re
from typing import NamedTuple

from xcomlint.fix.code.syntax import argument, contains, has_unpacking, last_name
from xcomlint.fix.edits import Action, DeclinedError, Edit, template_id
from xcomlint.fix.proof.evidence import Evidence
from xcomlint.fix.proof.readers import Readers
from xcomlint.model.dag import PullVia, PushVia
from xcomlint.model.index import PullUse, PushUse
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.model.repairs import only_pusher_id, prefixed_id


class Repair(NamedTuple):
    text: str
    edits: tuple[Edit, ...]


def repair_pull(evidence: Evidence, code: str, uses: list[PullUse]) -> Repair | None:
    """Only if every task that runs the pull needs the same change."""
    changes = {tuple(_new_ids(code, use).items()) for use in uses if _is_candidate(code, use, uses)}
    if len(changes) != 1 or not (pairs := changes.pop()):
        return None
    edits = [_rename(evidence, uses[0], old, new) for old, new in pairs]
    if None in edits or any(_would_get_path(use, new) for use in uses for _, new in pairs):
        return None
    names = ", ".join(f"`{new}`" for _, new in pairs)
    return Repair(f"pull from {names}", tuple(filter(None, edits)))


def stop_push(evidence: Evidence, readers: Readers, uses: list[PushUse]) -> Repair | None:
    """`do_xcom_push=False`, on operators from which nothing reads any key."""
    edits = []
    for links, task, push in uses:
        if links.dag.unused_code or push.via is PushVia.CALL or push.key != RETURN_KEY:
            return None
        source = evidence.files.source(task.span.path)
        call = source.call_at(task.span)
        if call is None or task.operator.startswith("@") or not argument(call, "task_id"):
            return None
        if has_unpacking(call) or task.do_xcom_push is None:
            return None
        # An operator may push its other keys only while `do_xcom_push` is on.
        key = HOLE if push.via is PushVia.OPERATOR or task.multiple_outputs else RETURN_KEY
        made_here = evidence.tasks_made_around(task.span)
        try:
            if any(readers.of(e, key) for e in made_here if e.task.span == task.span):
                return None
        except DeclinedError:
            return None
        edits.append(Edit(source.target(call), Action.STOP_PUSH))
    return Repair("set `do_xcom_push=False`, as nothing reads it", tuple(dict.fromkeys(edits)))


def _is_candidate(code: str, use: PullUse, uses: list[PullUse]) -> bool:
    """A template may hold several pulls under one span; its sound ones need no change."""
    if use.pull.via is not PullVia.TEMPLATE:
        return True
    siblings = (other for other in uses if other.task is use.task and other is not use)
    return bool(_new_ids(code, use)) or not any(_new_ids(code, other) for other in siblings)


def _new_ids(code: str, use: PullUse) -> dict[str, str]:
    """Each id to replace, and its replacement. The empty id stands for a missing argument."""
    links, task, pull = use
    if pull.dag_id is not None:
        return {}
    if code == "XCM201":
        missing = [name for name in pull.task_ids or () if not links.tasks_named(name)]
        found = {name: prefixed_id(links, task, name) or "" for name in missing}
    elif pull.key != RETURN_KEY and len(pull.task_ids or ()) < 2:
        found = {"".join(pull.task_ids or ()): only_pusher_id(links, task, pull) or ""}
    else:
        found = {}
    return found if all(re.fullmatch(r"[\w.-]+", new) for new in found.values()) else {}


def _would_get_path(use: PullUse, task_id: str) -> bool:
    pushes = use.links.by_id[task_id].pushes
    return not use.pull.loaded and any(p.content.saved and p.key == use.pull.key for p in pushes)


def _rename(evidence: Evidence, use: PullUse, old: str, new: str) -> Edit | None:
    _, task, pull = use
    if pull.via is PullVia.TEMPLATE and contains(task.span, pull.span) and old:
        source = evidence.files.source(task.span.path)
        call = source.call_at(task.span)
        text = "\n".join(source.text.split("\n")[task.span.line - 1 : task.span.end_line])
        # A wrong key is repaired for that pull alone, so no other pull may name the same task.
        if call and len(template_id(old).findall(text)) == 1:
            return Edit(source.target(call), Action.SET_TEMPLATE_TASK_ID, old, new)
    if pull.via is PullVia.CALL:
        source = evidence.files.source(pull.span.path)
        call = source.call_at(pull.span)
        if call and last_name(call.func) == "xcom_pull" and _names_literally(call, old):
            return Edit(source.target(call), Action.SET_TASK_ID, old, new)
    return None


def _names_literally(call: ast.Call, name: str) -> bool:
    ids = argument(call, "task_ids", 0)
    if has_unpacking(call) or ids is None:
        return not name and not has_unpacking(call)
    listed = ids.elts if isinstance(ids, ast.List | ast.Tuple) else [ids]
    return any(isinstance(each, ast.Constant) and each.value == name for each in listed)
