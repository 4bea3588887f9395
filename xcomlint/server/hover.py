"""What the editor shows over a pull, a push or a task."""

import os
import re
from collections.abc import Iterable, Iterator

from lsprotocol import types as lsp

from xcomlint.model.dag import Task
from xcomlint.model.index import PullUse, PushUse
from xcomlint.model.links import Links, has_unseen_keys
from xcomlint.model.names import RETURN_KEY, display
from xcomlint.model.payload import Content
from xcomlint.model.span import Span
from xcomlint.model.value_type import Field, Kind, ValueType
from xcomlint.report.plain import printable
from xcomlint.server.traffic import Traffic, field_holder, pushes_of
from xcomlint.server.view import Role, Subject, View

_MOST_SHOWN = 8
_MOST_FIELDS = 30


def hover(view: View) -> lsp.Hover | None:
    traffic, positions, subject = view
    if subject is None:
        return None
    if subject.role is Role.FIELD:
        parts = _about_field(traffic, subject)
    elif subject.pulls:
        parts = _about_pull(traffic, subject)
    else:
        pushes = subject.pushes or pushes_of(subject.tasks)
        parts = [_about_push(traffic, use) for use in pushes]
    if not parts:
        return None
    text = "\n\n---\n\n".join(_cut_short(parts))
    return lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.Markdown, text), positions.range(subject.span)
    )


def _about_pull(traffic: Traffic, subject: Subject) -> list[str]:
    pushes = traffic.pushes_read_by(subject.pulls)
    if subject.role is Role.TASK_ID:
        pushes = [use for use in pushes if any(use.task is named.task for named in subject.tasks)]
    own = subject.pulls[0].links
    parts = [
        _paragraphs(
            f"{_row(use.push.key)}, pushed by {_task(use.links, use.task, own)}"
            f" at {_place(use.push.span)}",
            *_about_value(use.push.content),
        )
        for use in pushes
    ]
    return parts or list(_why_no_push(traffic, subject.pulls))


def _why_no_push(traffic: Traffic, pulls: Iterable[PullUse]) -> Iterator[str]:
    named = (traffic.tasks_named(use, name) for use in pulls for name in use.pull.task_ids or ())
    unseen = [task for tasks in named for _, task in tasks if has_unseen_keys(task)]
    for task in unseen:
        note = task.unseen_pushes or task.wrapped
        why = f": {_prose(note.text)}" if note else ""
        yield f"{_code(task.task_id)} may push it in code that xcomlint cannot follow{why}"
    if not unseen:
        yield "No push was found for this pull"


def _about_push(traffic: Traffic, use: PushUse) -> str:
    readers = [
        f"- {_task(reader.links, reader.task, use.links)} at {_place(reader.pull.span)}"
        for reader in traffic.readers(use)
    ]
    if readers:
        read = "Read by:\n\n" + "\n".join(_cut_short(readers))
    else:
        read = "No task reads it" if traffic.is_unread(use) else "No reader was found"
    return _paragraphs(
        f"{_row(use.push.key)} of {_code(use.task.task_id)}", *_about_value(use.push.content), read
    )


def _about_field(traffic: Traffic, subject: Subject) -> list[str]:
    pushes = subject.pushes or traffic.pushes_read_by(subject.pulls)
    source = ", ".join(_cut_short([_code(use.task.task_id) for use in pushes]))
    return [
        _paragraphs(f"Field {_field(field)}, pushed by {source}", *_fields(field.type))
        for field in subject.fields
    ]


def _about_value(content: Content) -> Iterator[str]:
    if content.arrives.kinds != (Kind.UNKNOWN,):
        yield f"Arrives as {_code(str(content.arrives))}"
    yield from _fields(content.arrives)
    if content.saved:
        yield "A path in storage: read it with `xcom_storage.load`"
    payload = content.payload
    yield f"**Heavy:** {_prose(payload.description)}" if payload else "Not known to be heavy"


def _fields(value: ValueType) -> Iterator[str]:
    """One list, if the value or each of its items has fields."""
    holder = field_holder(value)
    lines = [f"- {_field(field)}" for field in holder.fields]
    if lines:
        yield "\n".join(
            _cut_short(lines, _MOST_FIELDS) + ["- and maybe others"] * holder.more_fields
        )


def _field(field: Field) -> str:
    return _code(f"{field.name}: {field.type}") + " (not always there)" * field.optional


def _cut_short(parts: list[str], most: int = _MOST_SHOWN) -> list[str]:
    distinct = list(dict.fromkeys(parts))
    left = len(distinct) - most
    return distinct if left <= 0 else [*distinct[:most], f"and {left:,} more"]


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(texts)


def _row(key: str) -> str:
    return "The return value" if key == RETURN_KEY else f"Key {_code(key)}"


def _task(links: Links, task: Task, own: Links) -> str:
    elsewhere = "" if links is own else f" of DAG {_code(links.dag.dag_id)}"
    return _code(task.task_id) + elsewhere


def _place(span: Span) -> str:
    return _code(f"{os.path.basename(span.path)}:{span.line}")


def _prose(text: str) -> str:
    """A phrase of ours, which may quote the user's text, with or without backticks."""
    return "".join(
        _code(part) if number % 2 else re.sub(r"[][<>*_\\]", r"\\\g<0>", printable(display(part)))
        for number, part in enumerate(text.split("`"))
    )


def _code(text: str) -> str:
    """The user's text, which must not be able to end its code span and become Markdown."""
    return "`" + (printable(display(text)).replace("`", "'") or " ") + "`"
