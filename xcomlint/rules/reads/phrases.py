"""Words for a value's type, for a part of it, and for what a reader does with it."""

from xcomlint.model.index import PullUse
from xcomlint.model.links import Link
from xcomlint.model.reads import ANY_ITEM, Need, Operation, Read
from xcomlint.model.value_type import Kind
from xcomlint.rules.reads.fits import REFUSED_ITEMS, by_name, by_number
from xcomlint.rules.wording import listed, literal, one_line, quoted, value_of

_NOUNS = {
    Kind.UNKNOWN: "list or dict",
    Kind.NONE: "None",
    Kind.TEXT: "text",
    Kind.JSON_TEXT: "JSON text",
    Kind.BYTES: "bytes",
}
_NEEDS = {
    Need.TEXT: "text",
    Need.JSON_TEXT: "JSON text",
    Need.PATH: "a path",
    Need.NUMBER: "a number",
    Need.DIGITS: "a number or text",
    Need.SIZED: "a collection",
    Need.NUMBERS: "a collection of numbers",
    Need.TEXTS: "a collection of strings",
    Need.COMPARABLE: "items that can be ordered",
    Need.MAPPING: "a dict",
    Need.TABLE: "rows or columns",
    Need.JSON_VALUE: "plain lists and dicts",
}
_ACTIONS = {
    Operation.SLICE: "slices it",
    Operation.STORE: "assigns an item of it",
    Operation.CONTAINS: "searches it with `in`",
    Operation.LOOK_UP: "calls `.get` on it",
    Operation.ITERATE: "loops over it",
    Operation.WRITE: "writes it into the text of a template",
    Operation.TEST_TRUTH: "tests it for truth",
}


def noun(kinds: tuple[Kind, ...]) -> str:
    """ "a list", "text or a number"."""
    words = (
        f"a {_NOUNS.get(kind, kind)}"
        if kind is Kind.UNKNOWN or kind not in _NOUNS
        else _NOUNS[kind]
        for kind in kinds
    )
    return " or ".join(dict.fromkeys(words))


def described(read: Read) -> str:
    """The subject, with its length or its items where they are what the read fails on."""
    subject, text = read.subject, noun(read.subject.present)
    counted = read.operation is Operation.UNPACK or by_number(read)
    if subject.length and counted:
        return f"{text} of {subject.length} item{'s' * (subject.length > 1)}"
    if subject.item and read.need in REFUSED_ITEMS:
        return f"{text} whose items are each {noun(subject.item.present)}"
    return text


def part(use: PullUse, read: Read, sources: list[Link]) -> str:
    """ "the return value of `plan`", or "`["steps"][*]` in key `plan` of `plan`"."""
    whole = f"{value_of(use.pull.key)} of {listed(link.producer.task_id for link in sources)}"
    gathered = use.pull.many or any(link.producer.mapped for link in sources)
    path = read.path[1:] if gathered and read.path[:1] and not _is_name(read.path[0]) else read.path
    steps = "".join(f"[{literal(step) if _is_name(step) else step}]" for step in path)
    return f"`{one_line(steps)}` in {whole}" if steps else whole


def _is_name(step: str) -> bool:
    return step != ANY_ITEM and not step.isdigit()


def action(read: Read) -> str:
    """What the reader does: "loops over it"."""
    name = read.name
    if read.operation is Operation.SUBSCRIPT:
        if by_name(read):
            return f"takes field {quoted(name)} from it" if name else "takes a field from it"
        return f"takes item {name} from it" if name else "subscripts it"
    if read.operation is Operation.ATTRIBUTE:
        return f"uses `.{name}` on it"
    if read.operation is Operation.UNPACK:
        return f"unpacks it into {read.targets} names" if read.targets else "unpacks it"
    if read.operation is Operation.ARGUMENT:
        if read.need is None:
            return "relies on `default`, which replaces only what is undefined"
        return f"gives it to {quoted(name or '')}, which needs {_NEEDS[read.need]}"
    if read.operation is Operation.OPERATOR:
        other = tuple(each for each in read.operand if each is not Kind.NONE)
        beside = "" if Kind.UNKNOWN in other or not other else f" with {noun(other)}"
        return f"uses `{name}` on it{beside}"
    return _ACTIONS[read.operation]
