"""One XCom edge: a key on its way from one task to another."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from xcomlint.graph.measured import Size
from xcomlint.model.dag import Pull, Push
from xcomlint.model.finding import Category, Finding
from xcomlint.model.names import display
from xcomlint.model.payload import Payload, Shape
from xcomlint.model.reads import ANY_ITEM
from xcomlint.model.span import Note
from xcomlint.model.value_type import Kind, ValueType

NO_READER = "no reader seen"
_FIELDS_SHOWN = 6


class Status(StrEnum):
    """Worst first."""

    BROKEN = "broken"
    SECRET = "secret"
    HEAVY = "heavy"
    UNKNOWN = "unknown"
    PLAIN = "plain"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {status: rank for rank, status in enumerate(Status)}


@dataclass
class Xcom:
    producer: str  # a task id, or what the pull asks for when `outside` is set
    consumer: str | None  # None for a push that no pull was seen to read
    key: str
    outside: str | None = None  # why the producer is no task of this DAG: "no such task"
    uncertainty: str | None = None  # what the analysis could not tell about this edge
    pushes: list[Push] = field(default_factory=list)
    pulls: list[Pull] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    size: Size | None = None
    read_elsewhere: list[Note] = field(default_factory=list)  # the pulls of other DAGs
    through_dict: bool = False  # the reader takes this `multiple_outputs` key from the whole dict
    fields_with_edges: set[str] = field(default_factory=set)  # on that dict's own edge: such keys

    @property
    def payload(self) -> Payload | None:
        return next(filter(None, (push.content.payload for push in self.pushes)), None)

    @property
    def heavy(self) -> bool:
        return self._flagged(Category.PAYLOAD) or bool(self.size and self.size.large)

    @property
    def status(self) -> Status:
        if self.faults:
            return Status.BROKEN
        if self._flagged(Category.SECRET):
            return Status.SECRET
        if self.heavy:
            return Status.HEAVY
        return Status.UNKNOWN if self.uncertainty else Status.PLAIN

    @property
    def kind(self) -> str | None:
        """One word for the value: the kind of bulk data, or else its Python type."""
        if self.payload:
            return self.payload.kind.value
        if any(push.content.saved for push in self.pushes):
            return "path"
        shapes = {push.content.shape for push in self.pushes}
        return shapes.pop().value if len(shapes) == 1 and Shape.UNKNOWN not in shapes else None

    @property
    def label(self) -> str | None:
        """The same, with the full type where that is known."""
        stands_for_data = self.payload or any(push.content.saved for push in self.pushes)
        return self.kind if stands_for_data else self.type or self.kind

    @property
    def type(self) -> str | None:
        """As the reader gets it, such as `list[dict]`."""
        types = [push.content.arrives for push in self.pushes]
        if not types or any(Kind.UNKNOWN in each.kinds for each in types):
            return None
        return " | ".join(dict.fromkeys(part for each in types for part in _parts(each)))

    @property
    def fields(self) -> list[str]:
        """Those of the dict, or of the dicts in the list."""
        return list(dict.fromkeys(each.name for one in self._dicts for each in one.fields))

    @property
    def fields_read(self) -> list[str]:
        """Those that the reader was seen to ask for."""
        return [] if self.through_dict else fields_read(self.pulls)

    @property
    def description(self) -> str:
        """What travels along the edge, or why nothing does."""
        value = self.payload.description if self.payload else self.label
        if value and (self.payload or not self.outside or self.pushes):
            return f"{value} {self.field_list}".rstrip()
        if self.outside:
            return self.outside
        if not (self.pushes or self.uncertainty or self.size):
            return "nothing is pushed"
        return self.uncertainty or "type unknown"

    @property
    def field_list(self) -> str:
        """`{rows, day}`, or nothing."""
        names = self.fields
        is_open = any(each.more_fields for each in self._dicts)
        more = ["…"] if is_open or len(names) > _FIELDS_SHOWN else []
        return "{" + ", ".join([*map(display, names[:_FIELDS_SHOWN]), *more]) + "}" if names else ""

    @property
    def reading(self) -> str:
        """How the reader uses the value, where that says more than the edge does."""
        if self.through_dict:
            return "taken from the whole dict"
        return f"reads {', '.join(map(display, self.fields_read))}" if self.fields_read else ""

    @property
    def nowhere(self) -> str:
        """What to call the end of an edge that has no reader in its DAG."""
        return "read in another DAG" if self.read_elsewhere else NO_READER

    @property
    def faults(self) -> list[str]:
        """The codes of the findings that make it broken."""
        return sorted({each.code for each in self.findings if each.category is Category.BROKEN})

    @property
    def title(self) -> str:
        consumer = f"({self.nowhere})" if self.consumer is None else display(self.consumer)
        return f"{display(self.producer)} -> {consumer}"

    @property
    def _dicts(self) -> list[ValueType]:
        return [push.content.arrives.item or push.content.arrives for push in self.pushes]

    def _flagged(self, category: Category) -> bool:
        return any(finding.category is category for finding in self.findings)


def fields_read(pulls: Iterable[Pull]) -> list[str]:
    """The fields that readers ask a pulled dict for, or the dicts of a pulled list."""
    reads = (read for pull in pulls for read in pull.reads if Kind.FRAME not in read.subject.kinds)
    outer = (
        read for read in reads if all(part == ANY_ITEM or part.isdigit() for part in read.path)
    )
    return list(dict.fromkeys(filter(None, (read.field for read in outer))))


def _parts(value: ValueType) -> list[str]:
    return [str(value._replace(kinds=(kind,))) for kind in value.kinds]
