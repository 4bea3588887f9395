"""What the model has at the cursor."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lsprotocol import types as lsp

from xcomlint.engine.live.project import LiveProject
from xcomlint.model.dag import PullVia, PushVia
from xcomlint.model.index import PullUse, PushUse, TaskUse
from xcomlint.model.span import Span
from xcomlint.model.value_type import Field
from xcomlint.server.documents import Cursor, Editor, Positions
from xcomlint.server.half_typed import parsable
from xcomlint.server.signatures import DefinedName, defined_name_at
from xcomlint.server.traffic import Traffic, branch_targets, fields_in
from xcomlint.source.definitions import definitions_in


class Role(Enum):
    TASK_ID = auto()  # in a pull, or as a branch returns it
    PULL = auto()  # or its key, or the parameter that receives its value
    PUSH = auto()  # or its key
    FIELD = auto()  # of a value, where it is read or made
    TASK = auto()  # where it is made, or its function's name


class Subject(NamedTuple):
    """Code that several tasks share is one subject, with a use for each."""

    role: Role
    span: Span
    tasks: Sequence[TaskUse] = ()
    pulls: Sequence[PullUse] = ()
    pushes: Sequence[PushUse] = ()
    fields: Sequence[Field] = ()


class View(NamedTuple):
    traffic: Traffic
    positions: Positions
    subject: Subject | None


def view_at(project: LiveProject, editor: Editor, path: str, position: lsp.Position) -> View:
    positions = Positions(editor, project.disk)
    cursor, lines = positions.cursor(path, position), positions.lines(path)
    lines = parsable(lines) if path.endswith(".py") else lines
    with project.with_lines(path, lines) as analysis:
        traffic = Traffic(analysis.flow)
        definitions = definitions_in(path, analysis.project.sources)
    line = lines[cursor.line - 1]
    subjects = _subjects(traffic, cursor, line, defined_name_at(cursor, line, definitions))
    found = [each for each in subjects if cursor.is_in(each.span)]
    return View(traffic, positions, _innermost(found) if found else None)


def _innermost(found: list[Subject]) -> Subject:
    def rank(subject: Subject) -> tuple[int, ...]:
        span = subject.span
        return -span.line, -span.column, span.end_line, span.end_column, subject.role.value

    best = min(found, key=rank)
    same = [each for each in found if rank(each) == rank(best)]
    return best._replace(
        tasks=[use for each in same for use in each.tasks],
        pulls=[use for each in same for use in each.pulls],
        pushes=[use for each in same for use in each.pushes],
        fields=[field for each in same for field in each.fields],
    )


def _subjects(
    traffic: Traffic, cursor: Cursor, line: str, definition: DefinedName | None
) -> Iterator[Subject]:
    """All that the cursor may be in, and more."""
    for use in traffic.pulls:
        yield from _in_pull(traffic, use, cursor, definition)
    for pushed in traffic.pushes:
        yield from _in_push(pushed)
    for made in traffic.tasks:
        # The other lines of a long operator call are about other things.
        if cursor.line == made.task.span.line or "task_id" in line:
            yield Subject(Role.TASK, made.task.span, tasks=[made])
        if definition and definition.is_of(made.task.function) and not definition.parameter:
            yield Subject(Role.TASK, definition.span, tasks=[made])
        for literal, chosen in branch_targets(made):
            yield Subject(Role.TASK_ID, _with_quotes(literal.span), tasks=[chosen])


def _in_push(use: PushUse) -> Iterator[Subject]:
    push = use.push
    for literal in push.key_literals:
        yield Subject(Role.PUSH, _with_quotes(literal.span), pushes=[use])
    for field in fields_in(push.content.arrives):
        if field.literal:
            yield Subject(
                Role.FIELD, _with_quotes(field.literal.span), pushes=[use], fields=[field]
            )
    if push.via in (PushVia.RETURN, PushVia.CALL):
        yield Subject(Role.PUSH, push.span, pushes=[use])


def _in_pull(
    traffic: Traffic, use: PullUse, cursor: Cursor, definition: DefinedName | None
) -> Iterator[Subject]:
    pull = use.pull
    for span, name in pull.id_literals:
        if cursor.is_in(_with_quotes(span)):
            tasks = traffic.tasks_named(use, name)
            yield Subject(Role.TASK_ID, _with_quotes(span), tasks, [use])
    for literal in pull.key_literals:
        yield Subject(Role.PULL, _with_quotes(literal.span), pulls=[use])
    for read in pull.reads:
        if read.literal and cursor.is_in(span := _with_quotes(read.literal.span)):
            yield Subject(Role.FIELD, span, pulls=[use], fields=traffic.fields_read(use, read))
    yield Subject(Role.PULL, pull.span, pulls=[use])
    receives = definition and pull.parameter and definition.parameter == pull.parameter
    if definition and receives and pull.via is not PullVia.CALL and definition.is_of(pull.function):
        yield Subject(Role.PULL, definition.span, pulls=[use])


def _with_quotes(span: Span) -> Span:
    return span._replace(column=max(span.column - 1, 1), end_column=span.end_column + 1)
