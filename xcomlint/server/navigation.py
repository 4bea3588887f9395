"""Go to definition, and find references."""

from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types as lsp

from xcomlint.model.dag import Task
from xcomlint.model.index import PushUse, TaskUse
from xcomlint.model.names import may_match
from xcomlint.model.span import Literal, Span
from xcomlint.server.traffic import Traffic, branch_targets
from xcomlint.server.view import Role, Subject, View


def definitions(view: View) -> list[lsp.Location]:
    """Not from a push or a task: there the editor's Python support knows the way."""
    if view.subject is None or not (view.subject.pulls or view.subject.role is Role.TASK_ID):
        return []
    return _locations(view, _declarations(view.traffic, view.subject))


def references(view: View, with_declarations: bool) -> list[lsp.Location]:
    traffic, _, subject = view
    if subject is None:
        return []
    declared = _declarations(traffic, subject) if with_declarations else ()
    return _locations(view, [*declared, *_uses(traffic, subject)])


def _declarations(traffic: Traffic, subject: Subject) -> Iterator[Span]:
    if subject.role in (Role.TASK_ID, Role.TASK):
        yield from (_task_place(task) for _, task in subject.tasks)
        return
    if written := [field.literal.span for field in subject.fields if field.literal]:
        yield from written
        return
    pushes = _pushes(traffic, subject)
    for _, _, push in pushes:
        yield from _spans(push.key_literals, push.span)
    for use in () if pushes else subject.pulls:  # the push may be in code that was not seen
        for name in use.pull.task_ids or ():
            yield from (_task_place(task) for _, task in traffic.tasks_named(use, name))


def _uses(traffic: Traffic, subject: Subject) -> Iterator[Span]:
    for made in subject.tasks:
        for _, _, pull in traffic.pulls_naming(made):
            ids = [each for each in pull.id_literals if may_match(each.text, made.task.task_id)]
            yield from _spans(ids, pull.span)
        for branch in made.links.dag.tasks:
            targets = branch_targets(TaskUse(made.links, branch))
            yield from (literal.span for literal, chosen in targets if chosen.task is made.task)
    pushes = _pushes(traffic, subject) if subject.role in (Role.PULL, Role.PUSH) else ()
    for pushed in pushes:
        for _, _, pull in traffic.readers(pushed):
            yield from _spans(pull.key_literals, pull.span)
    # With `multiple_outputs`, one literal is both a key and a field of the returned dict.
    literals = [field.literal for field in subject.fields if field.literal]
    literals += [literal for use in pushes for literal in use.push.key_literals]
    for read in traffic.reads_of_field({each.span for each in literals}):
        yield read.literal.span if read.literal else read.span


def _pushes(traffic: Traffic, subject: Subject) -> Sequence[PushUse]:
    return subject.pushes or traffic.pushes_read_by(subject.pulls)


def _task_place(task: Task) -> Span:
    """A decorated function gives the task its id, unless the call overrides that."""
    by_function = task.operator.startswith("@") and task.task_id.endswith(task.function_name or "/")
    return task.function if by_function and task.function else task.span


def _spans(literals: Sequence[Literal], whole: Span) -> list[Span]:
    return [each.span for each in literals] or [whole]


def _locations(view: View, spans: Iterable[Span]) -> list[lsp.Location]:
    return [view.positions.location(span) for span in sorted(set(spans))]
