"""DAGs as one HTML page that needs no other file and no network."""

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from xcomlint.graph import page
from xcomlint.graph.layout import lay_out, markup
from xcomlint.graph.page.data import anchors, dag_data
from xcomlint.graph.page.excerpts import Excerpts
from xcomlint.graph.picture import INK, WASH, Picture
from xcomlint.graph.view import DagView, worst_first
from xcomlint.graph.wording import legible
from xcomlint.model.span import Note
from xcomlint.report.plain import count, line_place

_SCRIPTS = ("elements.js", "camera.js", "panel.js", "navigation.js", "input.js")
"""Parts of one script, in the order in which they run."""


def render(views: Sequence[DagView], unread: Sequence[Note] = ()) -> str:
    # The page shows one DAG at a time, so all can use the same ids, and equal ones one drawing.
    pictures = [Picture(view, "d0") for view in worst_first(views)]
    drawings = [markup(drawing) for drawing in lay_out(pictures, headed=False)]
    numbers = {drawing: number for number, drawing in enumerate(dict.fromkeys(drawings))}
    excerpts = Excerpts()
    dags = [
        dag_data(picture, excerpts) | {"anchor": anchor, "drawing": numbers[drawing]}
        for picture, anchor, drawing in zip(pictures, anchors(pictures), drawings, strict=True)
    ]
    script = "\n".join(map(_asset, _SCRIPTS))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(_asset("page.html")).render(
        count=count,
        dags=list(zip(pictures, dags, strict=True)),
        unread=[(legible(line_place(note.span)), legible(note.text)) for note in unread],
        data=_packed({"dags": dags, "drawings": list(numbers), "sources": excerpts.shown}),
        ink=INK,
        wash=WASH,
        style=_asset("style.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _packed(data: object) -> str:
    """DAGs from one generator differ in little but their names, so this shrinks them tenfold."""
    text = json.dumps(data, separators=(",", ":"))
    return b64encode(zlib.compress(text.encode(), 9)).decode()


def _asset(name: str) -> str:
    return files(page).joinpath(name).read_text(encoding="utf-8")
