"""Fixed DAGs with their data in each kind of object store."""

import re

import pytest

from tests.fix.harness import FIXTURES, fix, make_project
from tests.support.environments import AIRFLOW_2, AIRFLOW_3, airflow_environment
from tests.support.runner import run_dags

pytestmark = pytest.mark.slow

CASES = ("taskflow_dataframe.py", "classic_text_chain.py")


@pytest.fixture(params=["s3", "gcs", "azure"])
def airflow_and_store(request, installed):
    from tests.support import stores

    if request.param == "s3":  # the scheduler's test has it on Airflow 3
        airflow, store = airflow_environment(AIRFLOW_2), stores.s3_store()
    else:
        airflow = airflow_environment(AIRFLOW_3, *stores.CLOUD_PACKAGES)
        if request.param == "gcs":
            store = stores.gcs_store(airflow.python)
        else:
            store = stores.azure_store(airflow.python, installed("npm"))
    with store as started:
        yield airflow, started


def test_results_stay_the_same(airflow_and_store, shop, tmp_path):
    airflow, store = airflow_and_store
    texts = {name: (FIXTURES / "dags" / name).read_text() for name in CASES}
    make_project(tmp_path, {f"dags/{name}": text for name, text in texts.items()})
    fix(tmp_path, storage_root=store.root)
    for name, text in texts.items():  # the originals join the same run under other ids
        stem = name.removesuffix(".py")
        (tmp_path / "dags" / f"old_{name}").write_text(text.replace(stem, f"old_{stem}"))
    env = {**shop, **store.env, "CASE_OUT": str(tmp_path)}
    outcome = run_dags(airflow, tmp_path / "dags", env=env)
    assert list(outcome.states.values()) == ["success"] * 4, outcome.log[-9000:]
    for result in (name.replace(".py", ".txt") for name in CASES):
        assert (tmp_path / result).read_text() == (tmp_path / f"old_{result}").read_text()
    paths = re.findall(r'"xcom-storage:([^"]+)"', " ".join(row.text for row in outcome.xcoms))
    assert len(paths) >= 4
    assert store.names() == {f"xcom/{path}" for path in paths}
