"""DAGs as a Mermaid flowchart, for Markdown."""

import re
from collections.abc import Iterator, Sequence

from xcomlint.graph.picture import (
    INK,
    LINE,
    TEXT,
    WASH,
    Arrow,
    Box,
    BoxRole,
    Group,
    Line,
    pictures_of,
)
from xcomlint.graph.view import DagView
from xcomlint.graph.xcom import Status
from xcomlint.model.grouping import grouped

# Mermaid's defaults, which a diagram cannot raise for itself.
_MOST_ARROWS, _MOST_CHARACTERS = 500, 50_000

_BRACKETS = {
    BoxRole.TASK: ("(", ")"),
    BoxRole.OUTSIDE: ("{{", "}}"),
    BoxRole.DATABASE: ("[(", ")]"),
}
# Mermaid reads Markdown, HTML, maths, icons and its own statements inside labels too.
_UNSAFE = re.compile(r"[^\w .,()/@+×=?-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^[^\w@]|^\d")
_ARROW = re.compile(r"^ *\w+ (-->|==>|-\.->)", re.MULTILINE)


def render(views: Sequence[DagView]) -> str:
    pictures = pictures_of(views)
    lines = []
    for picture in pictures:
        title, *notes = picture.heading
        body = [f'{picture.id}notes["{_label(notes)}"]:::notes', *_group(picture.grouped())]
        body += map(_arrow, picture.arrows)
        lines += _subgraph(picture.id, title.text, body)
    lines += _styles([arrow for picture in pictures for arrow in picture.arrows])
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def size_warning(diagram: str) -> str | None:
    if len(diagram) <= _MOST_CHARACTERS and len(_ARROW.findall(diagram)) <= _MOST_ARROWS:
        return None
    return (
        f"By default Mermaid draws at most {_MOST_ARROWS} arrows and {_MOST_CHARACTERS:,}"
        " characters, and this diagram has more. Choose one DAG with --dag, or use --format html."
    )


def _subgraph(name: str, title: str, body: list[str]) -> list[str]:
    head = f'subgraph {name} ["{_label([Line(title)])}"]'
    return [head, "  direction LR", *("  " + line for line in body), "end", f"class {name} frame"]


def _group(group: Group) -> list[str]:
    lines = [_box(box) for box in group.boxes]
    for inner in group.groups.values():
        lines += _subgraph(inner.id, inner.name, _group(inner))
    return lines


def _box(box: Box) -> str:
    opening, closing = _BRACKETS[box.role]
    style = "" if box.status is Status.PLAIN else f":::{box.status}"
    return f'{box.id}{opening}"{_label(box.label)}"{closing}{style}'


def _arrow(arrow: Arrow) -> str:
    shaft = "-.->" if not arrow.dependency else "==>" if arrow.status is Status.HEAVY else "-->"
    label = f'|"{_label(arrow.label)}"|' if arrow.xcoms else ""
    return f"{arrow.tail.id} {shaft}{label} {arrow.head.id}"


def _styles(arrows: list[Arrow]) -> Iterator[str]:
    yield f"classDef frame fill:none,stroke:{LINE}"
    yield "classDef notes fill:none,stroke:none,text-align:left,font-size:12px"
    for status in Status:
        if status is not Status.PLAIN:
            yield f"classDef {status} fill:{WASH[status]},stroke:{INK[status]},color:{TEXT}"
    numbers = grouped((arrow.status, str(number)) for number, arrow in enumerate(arrows))
    for kind, members in numbers.items():
        width = 2 if kind in (None, Status.PLAIN, Status.UNKNOWN) else 4
        colour = INK[kind] if kind else LINE
        yield f"linkStyle {','.join(members)} stroke:{colour},stroke-width:{width}px"


def _label(lines: list[Line]) -> str:
    return "<br/>".join(_UNSAFE.sub(_entity, line.text) for line in lines) or "#32;"


def _entity(found: re.Match[str]) -> str:
    # `$$x$$`, `\n` and `fa:fa-x` are looked for after entities are decoded, so a tag parts them.
    parted = found[0] in "$\\" or found.string.startswith(":fa-", found.start())
    return f"#{ord(found[0])};" + "<wbr>" * parted
