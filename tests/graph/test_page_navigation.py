"""Finding one's way in the HTML page, in a real browser."""

import pytest

from tests.graph.builders import QUIET, SALES, dag, large, note, pull, push, task, troubled, views
from tests.graph.test_page import click_arrow, is_in_view, marked_code
from xcomlint.graph.formats import html
from xcomlint.model.names import HOLE

pytestmark = pytest.mark.slow

# The lowest contrast of any text on the page, by WCAG's formula.
LOWEST_CONTRAST = """() => {
    const probe = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const blend = (layers) => {
        for (const [colour, alpha] of [["white", 1], ...layers]) {
            Object.assign(probe, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...probe.getImageData(0, 0, 1, 1).data]
            .map((part) => part / 255)
            .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const contrast = (element, pseudo) => {
        const style = getComputedStyle(element, pseudo), behind = [];
        for (let each = element; each; each = each.parentElement) {
            behind.unshift([getComputedStyle(each).backgroundColor, 1]);
        }
        const shape = element.closest(".node")?.querySelector("path");
        if (shape) behind.push([getComputedStyle(shape).fill, getComputedStyle(shape).fillOpacity]);
        const ink = element.closest("svg") ? [style.fill, style.fillOpacity] : [style.color, 1];
        return blend(behind) / blend([...behind, ink]);
    };
    const own = (each) => [...each.childNodes].some((child) => child.data?.trim());
    const texts = [...document.querySelectorAll("body :not(script, title, noscript)")].filter(own);
    return Math.min(
        ...texts.map((each) => contrast(each)),
        ...[...document.querySelectorAll("[data-line]")].map((each) => contrast(each, "::before")),
        ...[...document.querySelectorAll("input")].map((each) => contrast(each, "::placeholder")),
    );
}"""


@pytest.fixture
def sales_page(graph):
    return graph("--format", "html", a_quiet_one=QUIET, sales=SALES).stdout


def heading(page):
    return page.inner_text("#panel h3")


def wait_for_heading(page, text):
    page.locator("#panel h3", has_text=text).wait_for()


@pytest.mark.parametrize(
    ("choose", "title"),
    [
        (lambda page: click_arrow(page, ".edge.heavy"), "extract → total"),
        (lambda page: page.click("#canvas .node text >> text=notify"), "notify"),
        (lambda page: page.click("#panel .rows button >> nth=0"), "totl → notify"),
        (lambda page: page.click("#trips button"), "Round trips on Airflow 3 (API calls)"),
    ],
)
def test_reload_and_back_keep_the_chosen_part(open_page, sales_page, choose, title):
    page = open_page(sales_page)
    choose(page)
    page.reload()
    wait_for_heading(page, title)
    assert page.locator("#canvas .chosen").count() > 0
    page.click("#dags a >> text=a_quiet_one")
    wait_for_heading(page, "XComs")
    page.go_back()
    wait_for_heading(page, title)
    page.go_back()
    wait_for_heading(page, "XComs")
    assert page.inner_text("#name") == "sales"


def test_a_link_to_what_is_not_there_says_so(open_page, sales_page):
    page = open_page(sales_page, fragment="#gone.py/old%20dag%")
    assert page.inner_text("header").split("\n")[:2] == [
        "This DAG is not in the page",
        "gone.py/old dag%",
    ]
    assert not page.is_visible("#canvas")
    page.click("#dags a >> text=sales")
    wait_for_heading(page, "XComs")
    assert is_in_view(page, page.locator("#canvas .node").first)
    page = open_page(sales_page, fragment="#sales.py/sales?task=gone")
    assert "This DAG has no task gone." in page.inner_text("#panel")


def test_two_dags_with_one_run_time_id_both_open(open_page):
    twins = [dag(task(name), dag_id=f"etl_{HOLE}") for name in ("first", "second")]
    page = open_page(html.render(views(*twins)))
    for number, name in [(1, "second"), (0, "first")]:
        page.click(f"#dags a >> nth={number}")
        page.locator("#canvas .node", has_text=name).wait_for()


def test_the_worst_path_is_a_full_list_beside_a_readable_picture(open_page):
    page = open_page(html.render(views(large("chain", 43))))
    page.click("#trips button")
    assert page.locator("#panel .steps strong").all_inner_texts() == [f"t{n}" for n in range(43)]
    assert page.locator("#d0n0").bounding_box()["height"] > 25
    page.click("#panel .steps button >> nth=42")
    box, minimap = page.locator("#d0n42").bounding_box(), page.locator("#map").bounding_box()
    assert heading(page) == "t42"
    assert is_in_view(page, page.locator("#d0n42"))
    assert box["y"] + box["height"] < minimap["y"] or box["x"] + box["width"] < minimap["x"]


def test_unread_files_are_listed_and_at_least_gives_its_reason(graph, open_page):
    page = open_page(graph("--format", "html", sales=SALES, bad="import airflow\n(").stdout)
    assert "bad.py:2 '(' was never closed" in page.inner_text("#unread")
    page = open_page(html.render(views(dag(task("a", push(), unseen_pushes=note("no source"))))))
    page.click("#trips button:has-text('at least')")
    assert "`a`: no source".replace("`", "") in page.inner_text("#panel")


def test_a_red_box_shows_all_its_findings(graph, open_page):
    made = dag(task("a", pull("typo")), task("b", pull("typo")))
    page = open_page(html.render(views(made)))
    page.click("#canvas .node:has-text('no such task')")
    assert page.locator("#panel .finding:has-text('XCM201')").count() == 2

    calls = 'ti.xcom_pull(task_id="total")\n        ti.xcom_push(key="k")'
    source = SALES.replace('print(ti.xcom_pull(task_ids="totl"))', calls)
    page = open_page(graph("--format", "html", sales=source).stdout)
    page.click("#canvas .node text >> text=notify")
    assert page.locator("#panel .finding:has-text('XCM210')").count() == 2


def test_the_filter_selects_by_status(open_page, sales_page):
    page = open_page(sales_page)
    for status, names in [("broken", ["sales"]), ("secret", []), ("", ["sales", "a_quiet_one"])]:
        page.select_option("#status", status)
        assert page.locator("#dags strong:visible").all_inner_texts() == names
    page.fill("#filter", "heavy")
    assert page.locator("#dags strong:visible").all_inner_texts() == ["sales"]


def test_in_a_narrow_window_a_click_brings_its_code_into_view(open_page, sales_page):
    page = open_page(sales_page)
    page.set_viewport_size({"width": 700, "height": 700})
    page.click("#canvas .node text >> text=total")
    code = page.locator("#panel .marked").first.bounding_box()
    assert 0 <= code["y"] < code["y"] + code["height"] <= 700
    assert marked_code(page) == ["total(extract()) >> notify()"]


def test_the_keyboard_leaves_the_dag_list_in_one_step(open_page):
    page = open_page(html.render(views(*(dag(task("a"), dag_id=f"d{n}") for n in range(30)))))
    page.focus("#status")
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.locator("#name", has_text="d1").wait_for()
    page.keyboard.press("Tab")
    assert page.evaluate("!!document.activeElement.closest('main')")


@pytest.mark.parametrize(
    "go_back", [lambda page: page.go_back(), lambda page: page.keyboard.press("Escape")]
)
def test_focus_and_scroll_position_survive_going_back(open_page, go_back):
    page = open_page(html.render(views(large("chain", 60))))
    row = page.locator("#panel .rows button").nth(40)
    row.focus()
    top, text = page.evaluate("panel.scrollTop"), row.inner_text()
    page.keyboard.press("Enter")
    assert heading(page) != "XComs"
    go_back(page)
    wait_for_heading(page, "XComs")
    assert page.evaluate("[panel.scrollTop, document.activeElement.innerText]") == [top, text]
    assert top > 0


def test_all_text_has_enough_contrast(open_page, sales_page):
    many = troubled()._replace(tasks=troubled().tasks + large("chain", 9).tasks)
    for text in (sales_page, html.render(views(many), [note("it cannot be read")])):
        page = open_page(text)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        for row in (0, 1):
            page.click(f"#panel .rows button >> nth={row}")
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5
            page.keyboard.press("Escape")


@pytest.mark.parametrize("suffix", ["", "_{number}"])
def test_generated_dags_share_their_room(graph, suffix):
    generator = f"""\
import pandas as pd
from airflow.sdk import DAG, task

@task
def step(previous):
    return pd.read_csv(previous)

for number in range(20):
    with DAG(f"client_{{number}}"):
        value = "first.csv"
        for position in range(40):
            value = step.override(task_id=f"step_{{position}}{suffix}")(value)
"""
    page = graph("--format", "html", generator=generator).stdout
    assert page.count("client_") >= 20
    assert len(page) - len(html.render(views(dag()))) < 20 * 14_500  # 200 of them stay under 3 MB
