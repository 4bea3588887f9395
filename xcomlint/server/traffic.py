"""The questions that an editor asks of the model: who pushes this, and who reads it."""

from collections.abc import Collection, Iterable, Iterator

from xcomlint.model.index import Index, PullUse, PushUse, TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, may_match
from xcomlint.model.reads import ANY_ITEM, Read
from xcomlint.model.span import Literal, Span
from xcomlint.model.value_type import Field, ValueType


class Traffic(Index):
    def graphs_named(self, own: Links, dag_id: str | None) -> list[Links]:
        """The DAGs in which a pull from `own` looks."""
        if dag_id is None:
            return [own]
        real = (links for links in self.graphs if not links.dag.unused_code)
        return [links for links in real if may_match(dag_id, links.dag.dag_id)]

    def tasks_named(self, use: PullUse, name: str) -> list[TaskUse]:
        graphs = self.graphs_named(use.links, use.pull.dag_id)
        return [TaskUse(links, task) for links in graphs for task in links.tasks_named(name)]

    def pushes_read_by(self, uses: Iterable[PullUse]) -> list[PushUse]:
        return [
            PushUse(links, link.producer, link.push)
            for own, task, pull in uses
            for links in self.graphs_named(own, pull.dag_id)
            for link in (*links.sources(task, pull), *links.sources_from_outside(task, pull))
        ]

    def pulls_naming(self, target: TaskUse) -> list[PullUse]:
        """Whether or not the task pushes their key. A wholly unknown id names no task."""
        return [
            use
            for use in self.pulls
            if target.links in self.graphs_named(use.links, use.pull.dag_id)
            and any(
                task is target.task
                for name in use.pull.task_ids or ()
                for task in (target.links.tasks_named(name) if name != HOLE else ())
            )
        ]

    def fields_at(self, use: PullUse, read: Read) -> list[Field]:
        """The fields of what the read is done to. Only the push knows their types and places."""
        values = [pushed.push.content.arrives for pushed in self.pushes_read_by([use])]
        for step in read.path:
            values = [part for value in values for part in _parts(value, step)]
        pushed = [field for value in values for field in field_holder(value).fields]
        known = {field.name for field in read.subject.fields}
        return [field for field in pushed if field.name in known] or list(read.subject.fields)

    def fields_read(self, use: PullUse, read: Read) -> list[Field]:
        fields = self.fields_at(use, read) if read.field else ()
        return [field for field in fields if field.name == read.field]

    def reads_of_field(self, written: Collection[Span]) -> Iterator[Read]:
        """The reads of a field whose name the producer writes at one of these places."""
        for use in self.pulls:
            for read in use.pull.reads:
                fields = self.fields_read(use, read)
                if any(field.literal and field.literal.span in written for field in fields):
                    yield read


def _parts(value: ValueType, step: str) -> list[ValueType]:
    """One step into a value. An index is ignored, since a pull may add a list around the value."""
    if field := field_holder(value).field(step):
        return [field.type]
    if step == ANY_ITEM:
        return [value, *(field.type for field in value.fields)]
    return [value] if step.lstrip("-").isdigit() else []


def branch_targets(use: TaskUse) -> Iterator[tuple[Literal, TaskUse]]:
    """Each id that a branch task spells, with the task that has it."""
    for choice in use.task.choices:
        for target in choice.targets:
            if target.literal and target.name in use.links.by_id:
                yield target.literal, TaskUse(use.links, use.links.by_id[target.name])


def field_holder(value: ValueType) -> ValueType:
    """The value itself or, of a list, the dicts in it."""
    return value if value.fields or value.item is None else field_holder(value.item)


def fields_in(value: ValueType) -> Iterator[Field]:
    """At any depth."""
    for field in value.fields:
        yield field
        yield from fields_in(field.type)
    if value.item:
        yield from fields_in(value.item)


def pushes_of(tasks: Iterable[TaskUse]) -> list[PushUse]:
    return [PushUse(*use, push) for use in tasks for push in use.task.pushes]
