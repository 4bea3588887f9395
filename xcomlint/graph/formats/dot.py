"""DAGs in Graphviz's DOT language."""

import html
from collections.abc import Sequence
from dataclasses import replace

from xcomlint.graph.grid import Grid
from xcomlint.graph.picture import (
    INK,
    LINE,
    MUTED,
    TEXT,
    WASH,
    Arrow,
    Box,
    BoxRole,
    Group,
    Line,
    Picture,
    pictures_of,
)
from xcomlint.graph.view import DagView
from xcomlint.graph.xcom import Status

_DEFAULTS = (
    'graph [rankdir=LR, fontname="Helvetica", nodesep=0.25, ranksep=0.4, pad=0.2, labelloc=t,'
    " labeljust=l, newrank=true]",
    'node [fontname="Helvetica", shape=box, style="rounded,filled", margin="0.16,0.06"]',
    f'edge [fontname="Helvetica", color="{LINE}", arrowsize=0.7]',
)
_WIDTHS = {Status.BROKEN: 2.2, Status.SECRET: 2.2, Status.HEAVY: 3.6}
_SHAPES = {
    BoxRole.TASK: "",
    BoxRole.OUTSIDE: ', style="rounded,filled,dashed"',
    BoxRole.DATABASE: ", shape=cylinder, style=filled",
}

# Graphviz's layered layout puts a hidden node wherever an arrow crosses a column, and its time
# grows faster than their number. Past this many, boxes go on a grid of our own.
_MOST_CROSSINGS = 2_500


def render(views: Sequence[DagView]) -> str:
    pictures = pictures_of(views)
    if len(pictures) == 1:
        return source(pictures[0], headed=True)
    lines = []
    for picture in reversed(pictures):  # Graphviz stacks clusters from the bottom up
        body = [_heading(picture), f'color="{LINE}"', "margin=16", *_layered(picture)]
        lines += _block(f"subgraph cluster_{picture.id}", body)
    return _graph(lines)


def source(picture: Picture, *, headed: bool) -> str:
    """One DAG. The graph's `layout` attribute says how it is to be laid out."""
    depth = {box.id: index for index, column in enumerate(picture.columns()) for box in column}
    crossings = sum(abs(depth[arrow.head.id] - depth[arrow.tail.id]) for arrow in picture.arrows)
    if crossings > _MOST_CROSSINGS:
        return on_grid(picture, headed=headed)
    return _graph([*[_heading(picture)] * headed, "layout=dot", *_layered(picture)])


def on_grid(picture: Picture, *, headed: bool) -> str:
    grid = Grid(picture.columns(), picture.arrows)
    lines = [*[_heading(picture)] * headed, "layout=nop2", "outputorder=edgesfirst"]
    for box in picture.boxes:
        # Groups are not drawn here, so each task goes by its full id.
        label = [box.label[0]._replace(text=box.name), *box.label[1:]]
        lines.append(_box(box._replace(label=label), grid.place(box)))
    for arrow in picture.arrows:
        # Dashes along arrows of this length would stall a browser.
        lines.append(_arrow(replace(arrow, dependency=True), grid.route(arrow)))
    return _graph(lines)


def _graph(lines: list[str]) -> str:
    return "\n".join(_block("digraph xcomlint", [*_DEFAULTS, *lines])) + "\n"


def _block(header: str, lines: list[str]) -> list[str]:
    return [header + " {", *("  " + line for line in lines), "}"]


def _heading(picture: Picture) -> str:
    return _label(picture.heading, strong=18, weak=11, align="left", margin=6)


def _layered(picture: Picture) -> list[str]:
    # An empty cluster would be dropped together with its heading.
    boxes = _group(picture.grouped()) or [f"{picture.id}n [style=invis]"]
    return [*boxes, *map(_arrow, picture.arrows)]


def _group(group: Group) -> list[str]:
    lines = [_box(box) for box in group.boxes]
    for inner in group.groups.values():
        label = _text(Line(inner.name), 11)
        look = 'style="rounded,filled", color="#d1d9e0", fillcolor="#0969da0a", margin=10'
        head = f'graph [id="{inner.id}", label=<{label}>, {look}]'
        lines += _block(f"subgraph cluster_{inner.id}", [head, *_group(inner)])
    return lines


def _box(box: Box, *position: str) -> str:
    label = _label(box.label, strong=13, weak=10)
    colour = MUTED if box.status is Status.PLAIN else INK[box.status]
    look = f'color="{colour}", fillcolor="{WASH[box.status]}"{_SHAPES[box.role]}'
    return f'{box.id} [id="{box.id}", {label}, {", ".join((look, *position))}]'


def _arrow(arrow: Arrow, *position: str) -> str:
    attributes = [f'id="{arrow.id}"', *position]
    if status := arrow.status:
        attributes += [_label(arrow.label, strong=10, weak=10, margin=4), f'color="{INK[status]}"']
        attributes.append(f"penwidth={_WIDTHS.get(status, 1.4)}")
    if not arrow.dependency:
        attributes.append("style=dashed")
    return f"{arrow.tail.id} -> {arrow.head.id} [{', '.join(attributes)}]"


def _label(
    lines: list[Line], strong: int, weak: int, align: str = "center", margin: int = 0
) -> str:
    """A table, as plain lines of different sizes are set too tight."""
    texts = (_text(line, strong if line.strong else weak) for line in lines)
    rows = "".join(f'<tr><td align="{align}">{text}</td></tr>' for text in texts)
    frame = f'border="{margin}" color="transparent" cellborder="0" cellpadding="1" cellspacing="0"'
    return f"label=<<table {frame}>{rows}</table>>"


def _text(line: Line, size: int) -> str:
    # Graphviz expands `\\N` and its kin even here, and refuses an empty element.
    text = html.escape(line.text).replace("\\", "\\\\").replace("]", "&#93;") or " "
    colour = INK[line.status] if line.status is not Status.PLAIN else TEXT if line.strong else MUTED
    face = ' face="Helvetica-Bold"' * line.strong  # Graphviz measures `<b>` as if it were not bold
    return f'<font point-size="{size}" color="{colour}"{face}>{text}</font>'
