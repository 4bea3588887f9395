"""The HTML page in a real browser."""

import pytest

from tests.graph.builders import AWKWARD_NAMES, QUIET, SALES, awkward, cyclic, dag, large, views
from xcomlint.graph.formats import html, svg
from xcomlint.graph.wording import legible

pytestmark = pytest.mark.slow

MIDDLE_OF_LINE = """line => {
    const point = line.getPointAtLength(line.getTotalLength() / 2);
    const { x, y } = point.matrixTransform(line.getScreenCTM());
    return [x, y];
}"""


@pytest.fixture
def sales(graph, open_page):
    return open_page(graph("--format", "html", a_quiet_one=QUIET, sales=SALES).stdout)


def click_arrow(page, selector):
    x, y = page.locator(f"#canvas {selector} > path").first.evaluate(MIDDLE_OF_LINE)
    page.mouse.click(x, y + 4)  # beside the line, as a hand would


def marked_code(page):
    return [line.strip() for line in page.locator("#panel .marked").all_inner_texts()]


def is_in_view(page, part):
    outer, inner = page.locator("#canvas").bounding_box(), part.bounding_box()
    return all(
        outer[start] <= inner[start] <= outer[start] + outer[size] - inner[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_the_worst_dag_comes_first_and_the_others_are_a_click_away(sales):
    assert sales.locator("#dags strong").all_inner_texts() == ["sales", "a_quiet_one"]
    assert sales.inner_text("#name") == "sales"
    sales.fill("#filter", "QUIET")
    sales.locator("#dags a:visible").click()
    sales.locator("#name", has_text="a_quiet_one").wait_for()
    sales.reload()
    sales.wait_for_selector("#panel > *")
    assert sales.inner_text("#name") == "a_quiet_one"
    assert sales.locator("#canvas .node").count() == 2


def test_a_click_on_an_edge_shows_the_code_at_both_ends(sales):
    click_arrow(sales, ".edge.heavy")
    assert marked_code(sales) == [
        "return orders",
        "total(extract()) >> notify()",
        "def total(orders):",
    ]
    assert sales.locator("#panel figcaption small").all_inner_texts() == [
        "sales.py:10",
        "sales.py:20",
        "sales.py:13",
    ]
    assert "XCM101" in sales.inner_text("#panel")


def test_a_broken_pull_says_why(sales):
    click_arrow(sales, ".edge.broken")
    assert marked_code(sales) == ['print(ti.xcom_pull(task_ids="totl"))']
    assert "did you mean total?" in sales.inner_text("#panel")


def test_the_keyboard_is_enough(sales):
    sales.focus("#canvas .edge.heavy")
    sales.keyboard.press("Enter")
    assert "return orders" in marked_code(sales)
    sales.keyboard.press("Escape")
    assert sales.inner_text("#panel h3") == "XComs"


def test_the_worst_path_lights_up(sales):
    sales.click("#trips button")
    chosen = sales.locator("#canvas .node.chosen > title").all_text_contents()
    assert chosen == ["extract", "total", "notify"]


def test_dragging_pans_and_the_wheel_zooms(sales):
    box = sales.locator("#canvas .node text").first
    before = box.bounding_box()
    sales.mouse.move(before["x"] + 20, before["y"] + 5)
    sales.mouse.down()
    sales.mouse.move(before["x"] + 80, before["y"] + 5, steps=3)
    sales.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=1)
    assert sales.locator("#canvas .chosen").count() == 0
    box.dispatch_event("wheel", {"deltaY": -200})
    assert box.bounding_box()["width"] > before["width"] * 1.2


def test_awkward_names_stay_text(open_page):
    page = open_page(html.render(views(awkward())))
    assert page.inner_text("#name") == legible(awkward().dag_id)
    for number, name in enumerate(AWKWARD_NAMES, 1):
        page.locator(f"#d0n{number}").dispatch_event("click")
        assert page.text_content("#panel h3") == legible(name)
        page.locator("#panel .rows button").click()
        assert page.text_content("#panel h3") == f"first → {legible(name)}"
        assert page.text_content("#panel .title code") == legible(name)
    assert page.locator("script").count() == 2
    assert page.locator("b").count() == 0


def test_awkward_source_stays_text(graph, open_page):
    line = "return orders  # </script><img src=x onerror=alert(1)>"
    page = open_page(graph("--format", "html", sales=SALES.replace("return orders", line)).stdout)
    click_arrow(page, ".edge.heavy")
    assert line in marked_code(page)


def test_awkward_names_stay_text_in_an_svg_file(open_page):
    page = open_page(svg.render(views(awkward())), "picture.svg")
    assert set(map(legible, AWKWARD_NAMES)) <= set(page.locator(".node text").all_text_contents())


@pytest.mark.parametrize(("shape", "size"), [("fan", 150), ("reach", 2000)])
def test_a_large_dag_opens_readable_and_can_be_searched(open_page, shape, size):
    page = open_page(html.render(views(large(shape, size))))
    assert page.locator("#canvas .node").count() == size
    assert is_in_view(page, page.locator("#d0n1"))
    assert page.locator("#d0n1").bounding_box()["height"] > 25
    assert page.is_visible("#map")
    page.fill("#find", f"t{size - 1}")
    assert is_in_view(page, page.locator(f"#d0n{size - 1}"))


def test_a_cycle_an_empty_dag_and_no_dag(open_page):
    assert "has a cycle" in open_page(html.render(views(cyclic()))).inner_text("#panel")
    assert "None was seen" in open_page(html.render(views(dag()))).inner_text("#panel")
    assert "No DAG" in open_page(html.render([])).inner_text("main")
