"""With `--unsafe-fixes`, a value that nothing reads is no longer pushed."""

import pytest

from tests.fix.harness import changes_in, dag_file, fix, make_project

TASK = """
{decorator}
def fetch(ti=None):
    rows = requests.get(URL)
    {push}

with DAG("d"):
    {wiring}
"""


def source(decorator="@task", push="return rows.json()", wiring="fetch()"):
    return dag_file(TASK.format(decorator=decorator, push=push, wiring=wiring))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (source(), source("@task(do_xcom_push=False)")),
        (source("@task(retries=2)"), source("@task(retries=2, do_xcom_push=False)")),
        (
            source("", wiring="task(fetch)()"),
            source("", wiring="task(fetch, do_xcom_push=False)()"),
        ),
        (
            source(push='ti.xcom_push("k", rows.json())\n    return 1'),
            source(push="return 1"),
        ),
        (
            source(push='ti.xcom_push(key="k", value=requests.get(URL).text)'),
            source(push="requests.get(URL).text"),
        ),
        (
            source(push='if rows:\n        ti.xcom_push("k", rows.text)'),
            source(push="if rows:\n        pass"),
        ),
    ],
)
def test_the_push_is_stopped(tmp_path, before, after):
    make_project(tmp_path, {"dags/d.py": before})
    assert changes_in(tmp_path).files == ()
    fix(tmp_path, unsafe=True)
    assert (tmp_path / "dags/d.py").read_text() == after


@pytest.mark.parametrize(
    "unread",
    [
        source("@task.short_circuit"),
        source(wiring="print(fetch(), file=LOG)"),
        source(wiring="fetch()\n\ndef later():\n    return fetch()"),
        source(wiring="fetch()\n\ndef later(ti):\n    return ti.xcom_pull('fetch')"),
    ],
)
def test_a_value_that_something_may_need_is_still_pushed(tmp_path, unread):
    assert changes_in(make_project(tmp_path, {"dags/d.py": unread}), unsafe=True).files == ()
