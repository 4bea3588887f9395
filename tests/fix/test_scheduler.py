"""Fixed DAGs under a real scheduler, with Postgres and the S3 mock."""

import shutil

import pytest

from tests.fix.harness import FIXTURES, fix, make_project
from tests.support.environments import AIRFLOW_3, airflow_environment

pytestmark = pytest.mark.slow

# The last word is a row's first key. Revision 1 kept the producer's order, and jsonb does not.
OLD, NEW = (f"[200, 150] 200 orders [200] {key}\n" for key in ("order_id", "zip"))


@pytest.fixture
def deployment(tmp_path, new_postgres, shop):
    """Starts with what release 0.1 wrote."""
    from tests.support.cluster import running_cluster
    from tests.support.stores import s3_store

    dags = shutil.copytree(FIXTURES / "released", make_project(tmp_path, {}) / "dags")
    shutil.copy(FIXTURES / "revision_1" / "xcom_storage.py", dags)
    with s3_store() as store:
        env = {**shop, **store.env, "CASE_OUT": str(tmp_path)}
        env["AIRFLOW__XCOM_STORAGE__ROOT"] = store.root
        with running_cluster(airflow_environment(AIRFLOW_3), tmp_path, new_postgres(), env) as it:
            yield it, store


def test_a_cleared_reader_loads_again_also_across_an_update(tmp_path, deployment):
    cluster, store = deployment

    def check_run(run_id, reports, files):
        assert cluster.wait("released", run_id) == "success"
        assert (tmp_path / "released.txt").read_text() == reports
        assert len(store.names()) == files

    cluster.trigger("released", "old")
    check_run("old", OLD, files=4)

    assert len(fix(tmp_path / "dags").files) == 2
    assert "load_each" not in (tmp_path / "dags" / "released.py").read_text()
    cluster.clear("released", "old", ["count", "report"])
    check_run("old", OLD * 2, files=4)

    cluster.trigger("released", "new")
    check_run("new", OLD * 2 + NEW, files=8)
    cluster.clear("released", "new", ["report"])
    check_run("new", OLD * 2 + NEW * 2, files=8)
