"""The text that a fix leaves behind."""

from textwrap import dedent

import pytest

from tests.fix.harness import COUNT, FETCH, SIMPLE, changes_in, dag_file, fix, make_project

FIXED = (
    SIMPLE.replace("PythonOperator\n", "PythonOperator\n\nimport xcom_storage\n")
    .replace("requests.get(URL).json()", "xcom_storage.save(requests.get(URL).json())")
    .replace("    return len", "    rows = xcom_storage.load(rows)\n    return len")
)
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "latin-1": lambda text: ("# coding: latin-1\n" + text.replace("rows", "größe")).encode(
        "latin-1"
    ),
    "any script": lambda text: text.replace("rows", "строки").replace("orders", "😀").encode(),
    "form feed": lambda text: text.replace("\n@task", "\x0c\n@task").encode(),
    "lone CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines at the end": lambda text: (text + "\n    \n        \n        \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}
STEPS = """
import requests

def fetch():
    return requests.get("https://example.com").json()
"""
READER = """
def count(ti):
    return len(ti.xcom_pull(task_ids="fetch"))  # noqa
"""
WIRING = dag_file(
    """
    from reader import count
    from steps import fetch

    with DAG("d"):
        first = PythonOperator(task_id="fetch", python_callable=fetch)
        first >> PythonOperator(task_id="count", python_callable=count)
    """
)
SPREAD = {"dags/d.py": WIRING, "dags/steps.py": STEPS, "dags/reader.py": READER}


def fixed_text(root, source):
    fix(make_project(root, {"dags/d.py": source}))
    return (root / "dags/d.py").read_text()


@pytest.mark.parametrize("style", SAVED_AS)
def test_a_file_stays_as_it_was_saved(tmp_path, style):
    fix(make_project(tmp_path, {"dags/d.py": SAVED_AS[style](SIMPLE)}))
    assert (tmp_path / "dags/d.py").read_bytes() == SAVED_AS[style](FIXED)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return rows, 1", "return xcom_storage.save((rows, 1))"),
        ("return (rows, 1)  # both", "return xcom_storage.save((rows, 1))  # both"),
        ("return(rows)", "return(xcom_storage.save(rows))"),
        ("return rows or None", "return xcom_storage.save(rows or None)"),
        ("return (\n  # all\n  rows\n )", "return xcom_storage.save(\n  # all\n  rows\n )"),
        ("if rows: return rows", "if rows: return xcom_storage.save(rows)"),
    ],
)
def test_returns(tmp_path, before, after):
    body = "rows = requests.get(URL).json()\n    " + before
    source = SIMPLE.replace("return requests.get(URL).json()", body)
    assert after in fixed_text(tmp_path, source)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (" return len(rows)  # n\n", "\n    LOAD\n    return len(rows)  # n\n"),
        (
            '\n    """Doc."""\n    return rows[0]\n',
            '\n    """Doc."""\n    LOAD\n    return rows[0]\n',
        ),
        ("\n    # Why.\n    return rows[0]\n", "\n    LOAD\n    # Why.\n    return rows[0]\n"),
        (
            "\n    import os\n\n    # Why.\n    return rows[0]\n",
            "\n    import os\n\n    LOAD\n    # Why.\n    return rows[0]\n",
        ),
    ],
)
def test_a_parameter_is_loaded_before_its_first_use(tmp_path, before, after):
    source = SIMPLE.replace("\n    return len(rows)\n", before)
    expected = "def count(rows):" + after.replace("LOAD", "rows = xcom_storage.load(rows)")
    assert expected in fixed_text(tmp_path, source)


def test_a_reader_changes_though_it_was_not_named_and_is_under_noqa(tmp_path):
    fix(make_project(tmp_path, SPREAD) / "dags/steps.py")
    assert "xcom_storage.load(ti.xcom_pull" in (tmp_path / "dags/reader.py").read_text()
    assert (tmp_path / "dags/d.py").read_text() == WIRING


def test_a_reader_that_cannot_be_rewritten_stops_its_producer_only(tmp_path):
    reader = READER + "try: pass\nexcept KeyError : pass\n"  # libcst drops this space
    make_project(tmp_path, {**SPREAD, "dags/reader.py": reader, "dags/simple.py": SIMPLE})
    changes = fix(tmp_path)
    assert [finding.dag_id for finding in changes.fixed] == ["simple"]
    assert (tmp_path / "dags/steps.py").read_text() == STEPS
    assert [finding.fix.available for finding in changes.findings] == [True, False]


def test_suppressed_and_deselected_findings_start_no_fix(tmp_path):
    make_project(tmp_path, {"dags/d.py": SIMPLE})
    assert changes_in(tmp_path, ignore=("XCM103",)).files == ()
    make_project(tmp_path, {"dags/d.py": SIMPLE.replace(".json()", ".json()  # noqa: XCM103")})
    assert changes_in(tmp_path).files == ()


def test_a_plugin_imports_the_module_only_inside_its_task(tmp_path):
    files = {"dags/d.py": WIRING, "plugins/steps.py": STEPS, "dags/reader.py": READER}
    fix(make_project(tmp_path, files))
    expected = "import requests\n\ndef fetch():\n    import xcom_storage\n    return xcom_storage."
    assert expected in (tmp_path / "plugins/steps.py").read_text()


def test_unit_tests_and_a_main_guard_do_not_stop_a_fix(tmp_path):
    files = {
        **SPREAD,
        "dags/steps.py": STEPS + "\nif __name__ == '__main__':\n    print(fetch())\n",
        "tests/test_steps.py": "from steps import fetch\n\ndef test_fetch():\n    assert fetch()\n",
    }
    assert fix(make_project(tmp_path, files)).fixed


def test_a_new_producer_joins_a_reader_that_loads_already(tmp_path):
    more = FETCH.replace("fetch", "more") + '\nwith DAG("more"):\n    count(more())\n'
    text = fixed_text(tmp_path, fixed_text(tmp_path, SIMPLE) + more)
    assert [text.count(each) for each in ("import xcom_storage", ".save(", ".load(")] == [1, 2, 1]


def test_a_pull_that_the_analysis_did_not_follow_is_loaded_too(tmp_path):
    extra = """
        def on_miss(context):
            print(context["ti"].xcom_pull("fetch"), context["ti"].xcom_pull("count"))
    """
    text = fixed_text(tmp_path, SIMPLE + dedent(extra))
    assert 'xcom_storage.load(context["ti"].xcom_pull("fetch")),\n        context[' in text


def test_a_pulling_helper_that_is_also_a_macro_is_loaded(tmp_path):
    extra = """
        def pulled(ti, name):
            return ti.xcom_pull(task_ids=name)

        @task
        def show(ti):
            print(pulled(ti, "count"))

        with DAG("d", user_defined_macros={"pulled": pulled}):
            count(fetch()) >> show()
    """
    text = fixed_text(tmp_path, dag_file(FETCH, COUNT, extra))
    assert "xcom_storage.load(ti.xcom_pull(task_ids=name))" in text


def test_a_pull_through_an_alias_is_loaded_and_prose_is_no_reader(tmp_path):
    reader = """
        @task
        def read(ti):
            pull = ti.xcom_pull
            print("xcom_pull() gave", len(pull("fetch")))

        with DAG("d", doc_md="Read it with {{ ti.xcom_pull('fetch') }}"):
            fetch() >> read()
    """
    assert 'len(xcom_storage.load(pull("fetch")))' in fixed_text(tmp_path, dag_file(FETCH, reader))


def test_an_awaited_pull_is_loaded_after_the_await(tmp_path):
    reader = """
        @task
        async def read(ti):
            return len(await ti.axcom_pull("fetch"))

        with DAG("d"):
            fetch() >> read()
    """
    text = fixed_text(tmp_path, dag_file(FETCH, COUNT, reader))
    assert 'len(xcom_storage.load(await ti.axcom_pull("fetch")))' in text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return [LONG]", "return xcom_storage.save(\n        [LONG]\n    )"),
        ("return [LONG]  # noqa: E501", "return xcom_storage.save([LONG])  # noqa: E501"),
        (
            'ti.xcom_push("return_value", LONG[0:])',
            'ti.xcom_push(\n        "return_value",\n        xcom_storage.save(LONG[0:]),\n    )',
        ),
        (
            'ti.xcom_push(\n        "return_value", LONG\n    )',
            'ti.xcom_push(\n        "return_value",\n        xcom_storage.save(LONG),\n    )',
        ),
    ],
)
def test_a_line_that_would_grow_long_is_broken(tmp_path, before, after):
    name = "rows" * 16
    body = f"{name} = requests.get(URL).json()\n    {before.replace('LONG', name)}"
    source = SIMPLE.replace("return requests.get(URL).json()", body).replace(
        "fetch():", "fetch(ti):"
    )
    assert after.replace("LONG", name) in fixed_text(tmp_path, source)
