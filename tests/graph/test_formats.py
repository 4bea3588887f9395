import importlib
import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from click import unstyle

from tests.graph.builders import (
    AWKWARD_NAMES,
    awkward,
    cyclic,
    dag,
    large,
    tangled,
    troubled,
    views,
)
from tests.support.pages import unpacked
from xcomlint.cli.graph import FORMATS
from xcomlint.graph import layout
from xcomlint.graph.formats import dot, mermaid
from xcomlint.graph.picture import Picture
from xcomlint.graph.wording import legible

SVG = f"{{{layout.SVG}}}"


def render(format_name, *dags, **options):
    module = importlib.import_module(f"xcomlint.graph.formats.{format_name}")
    return module.render(views(*dags, **options))


def labels(svg, kind):
    """The lines of text on each node, edge or cluster."""
    parts = ElementTree.fromstring(svg).iterfind(f".//{SVG}g[@class='{kind}']")
    return [[line.text for line in part.iter(f"{SVG}text")] for part in parts]


@pytest.fixture
def draw_with_dot(installed):
    def draw(source):
        command = [installed("dot"), "-Tsvg"]
        return subprocess.run(
            command, input=source.encode(), capture_output=True, check=True
        ).stdout

    return draw


def test_text():
    made = troubled()
    lines = [
        " ".join(line.split()) for line in unstyle(render("text", made, latency_ms=40)).split("\n")
    ]
    assert {
        "made in dags/made.py: 3 tasks, 1 broken, 1 heavy, 1 unknown",
        "clean × N @task after extract",
        "BROKEN claen -> load return_value no such task",
        "HEAVY extract -> clean return_value a pandas DataFrame",
        "extract -> load day text",
        f"dags/made.py:{made.gaps[0].span.line} an edge depends on a Variable",
        "in all at least 4 + 2 × N (160 ms + 80 ms × N)",
        "worst path at least 6 (240 ms) extract >> clean >> load",
    } <= set(lines)


def test_awkward_names_cannot_steer_a_terminal():
    text = unstyle(render("text", awkward()))
    assert all(line.isprintable() for line in text.split("\n"))
    assert all(legible(name) in text for name in AWKWARD_NAMES)
    assert "bell\\x07\\x1b[31m\\x00" in text


def test_awkward_names_come_back_whole_from_json():
    [shown] = json.loads(render("json", awkward()).encode())["dags"]
    assert [task["task_id"] for task in shown["tasks"][1:]] == AWKWARD_NAMES
    assert [xcom["key"] for xcom in shown["xcoms"]] == AWKWARD_NAMES


def assert_awkward_names_are_text(svg):
    names = sorted(map(legible, AWKWARD_NAMES))
    assert sorted(labels(svg, "node")) == sorted([["first", "@task"], *([n, n] for n in names)])
    assert sorted(labels(svg, "edge")) == [[name] for name in names]
    assert sorted(labels(svg, "cluster")) == sorted([name.replace(".", "")] for name in names)
    assert ElementTree.fromstring(svg).find(f".//{SVG}script") is None


def test_awkward_names_stay_text_in_svg():
    assert_awkward_names_are_text(render("svg", awkward()))


@pytest.mark.slow
def test_awkward_names_stay_text_in_dot(draw_with_dot):
    assert_awkward_names_are_text(draw_with_dot(render("dot", awkward())))


def test_svg_marks_trouble_in_words_as_well_as_colour():
    svg = render("svg", troubled())
    assert sorted(labels(svg, "edge")) == [
        [],
        ["day", "text"],
        ["return_value", "broken: XCM201"],
        ["return_value", "heavy: dataframe"],
    ]
    assert ["claen", "no such task"] in labels(svg, "node")
    assert "an edge depends on a Variable" in svg


def test_svg_holds_every_dag_under_ids_of_its_own():
    svg = render("svg", troubled(), cyclic(), dag())
    ids = [part.get("id") for part in ElementTree.fromstring(svg).iterfind(".//*[@id]")]
    assert len(ids) == len(set(ids))
    assert len(labels(svg, "node")) == 4 + 3


@pytest.mark.slow
def test_dot_holds_every_dag(draw_with_dot):
    svg = draw_with_dot(render("dot", troubled(), cyclic(), dag(dag_id="empty")))
    assert len(labels(svg, "node")) == 4 + 3
    assert sorted(lines[0] for lines in labels(svg, "cluster")) == ["empty", "made", "made"]


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_cycle_is_named(format_name):
    expected = '"cycle": [\n' if format_name == "json" else "as it has a cycle"
    assert expected in unpacked(render(format_name, cyclic()))


@pytest.mark.parametrize("format_name", FORMATS)
def test_output_repeats(format_name):
    made = tangled(1, 20)
    assert render(format_name, made) == render(format_name, made)


@pytest.mark.parametrize(
    ("seed", "size"), [(382, 25), (1, 100), *((seed, 15) for seed in range(5))]
)
def test_tangled_groups_lose_no_arrow(seed, size):
    made = tangled(seed, size)
    picture = Picture(views(made)[0], "d0")
    svg = render("svg", made)
    assert len(labels(svg, "edge")) == len(picture.arrows)
    assert labels(svg, "cluster")


def draw_or_die(source, draw=layout._draw):
    return draw(source) if "layout=nop2" in source else os._exit(1)


def test_a_crash_of_graphviz_falls_back_to_the_grid(monkeypatch):
    monkeypatch.setattr(layout, "_draw", draw_or_die)
    assert len(labels(render("svg", troubled(), cyclic()), "node")) == 4 + 3


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["chain", "fan", "reach"])
def test_two_thousand_tasks(shape, draw_with_dot):
    made = large(shape)
    shown = views(made)
    assert len(json.loads(render("json", made))["dags"][0]["xcoms"]) >= 1999
    assert render("text", made).count("@task") == 2000
    assert len(labels(render("svg", made), "node")) == 2000
    assert len(labels(draw_with_dot(dot.render(shown)), "node")) == 2000
    assert "--dag" in mermaid.size_warning(mermaid.render(shown))
