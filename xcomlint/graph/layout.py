"""Pictures laid out by Graphviz, which the extra `html` brings."""

import os
import re
import sys
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from xml.etree import ElementTree

import pygraphviz

from xcomlint.graph.formats import dot
from xcomlint.graph.picture import Picture

SVG = "http://www.w3.org/2000/svg"
_X_OF_POINT = re.compile(r"(-?[\d.]+),")


def lay_out(pictures: Iterable[Picture], *, headed: bool) -> list[ElementTree.Element]:
    """`svg` elements whose tags have no namespace, so that they can go into HTML as well."""
    drawings = []
    drawn: dict[tuple[str, ...], ElementTree.Element] = {}  # generated DAGs often look the same
    # On a few tangled graphs Graphviz drops an arrow or aborts. So it runs in another process,
    # and such a graph goes on the grid.
    graphviz = _new_process()
    try:
        for picture in pictures:
            source = dot.source(picture, headed=headed)
            look = (source, *(box.name for box in picture.boxes))
            if look not in drawn:
                try:
                    text = graphviz.submit(_draw, source).result()
                except (BrokenExecutor, ValueError):
                    graphviz.shutdown()
                    graphviz, text = _new_process(), b""
                if not text or text.count(b'class="edge">') < len(picture.arrows):
                    text = graphviz.submit(_draw, dot.on_grid(picture, headed=headed)).result()
                drawn[look] = _tidy(ElementTree.fromstring(text), picture)
            drawings.append(drawn[look])
    finally:
        graphviz.shutdown()
    return drawings


def markup(element: ElementTree.Element) -> str:
    return ElementTree.tostring(element, encoding="unicode")


def _new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(max_workers=1, initializer=_hush)


def _hush() -> None:
    """Graphviz and its font library print warnings that a user can do nothing about."""
    sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    os.dup2(sys.stderr.fileno(), 2)


def _draw(source: str) -> bytes:
    graph = pygraphviz.AGraph(string=source)
    return bytes(graph.draw(format="svg", prog=graph.graph_attr["layout"]))


def _tidy(drawing: ElementTree.Element, picture: Picture) -> ElementTree.Element:
    for element in drawing.iter():
        element.tag = element.tag.removeprefix(f"{{{SVG}}}")
        if "font-family" in element.attrib:
            element.set("font-family", "Helvetica, Arial, sans-serif")
    drawing[0].set("id", picture.id)
    drawing.set("text-rendering", "geometricPrecision")  # text keeps its width at any zoom
    _name_parts(drawing, picture)
    for box in drawing.iterfind(".//g[@class='node']"):
        _centre_text(box)
    return drawing


def _centre_text(box: ElementTree.Element) -> None:
    """Graphviz places text by the fonts of this machine, which the viewer's may not match."""
    xs = [float(x) for path in box.iter("path") for x in _X_OF_POINT.findall(path.attrib["d"])]
    for line in box.iter("text"):
        line.attrib |= {"x": f"{(min(xs) + max(xs)) / 2:.1f}", "text-anchor": "middle"}


def _name_parts(drawing: ElementTree.Element, picture: Picture) -> None:
    """Graphviz makes tooltips of our ids. Put the users' names in their place."""
    names = {box.id: box.name for box in picture.boxes}
    names |= {arrow.id: f"{arrow.tail.name} → {arrow.head.name}" for arrow in picture.arrows}
    for part in drawing.iter("g"):
        if (title := part.find("title")) is None:
            continue
        if name := names.get(part.get("id", "")):
            title.text = name
        else:
            part.remove(title)
