"""The generated module, inside real tasks on every supported line of Airflow."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.environments import (
    AIRFLOW_2,
    AIRFLOW_2_OLD,
    AIRFLOW_3,
    AIRFLOW_3_OLD,
    airflow_environment,
)
from tests.support.runner import run_dags
from xcomlint.fix.module import read_module
from xcomlint.source.disk import Disk

pytestmark = pytest.mark.slow

FIXTURES = Path(__file__).parents[1] / "fixtures" / "fix"


@pytest.fixture(
    scope="module",
    params=[AIRFLOW_2_OLD, AIRFLOW_2, AIRFLOW_3_OLD, AIRFLOW_3, f"{AIRFLOW_3} postgres"],
)
def probe(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("probe")
    dags = shutil.copytree(FIXTURES / "probe", home / "dags")
    storage = shutil.copytree(FIXTURES / "stored_v1", home / "storage")
    module = read_module(str(dags), Disk())
    Path(module.path).write_bytes(module.updated(storage.as_uri()))
    version, _, server = request.param.partition(" ")
    airflow = airflow_environment(version)
    database = request.getfixturevalue("new_postgres")() if server else None
    # Airflow 3.1 puts the folder on the path in its workers, but not in a bare DagBag.
    outcome = run_dags(airflow, dags, database=database, env={"PYTHONPATH": str(dags)})
    assert set(outcome.states.values()) == {"success"}, (outcome.import_errors, outcome.log[-9000:])
    return airflow, outcome, storage


@pytest.fixture
def seen(probe):
    return probe[1].xcom("contract", "observe").value


def test_load_of_save_gives_what_xcom_gives(probe):
    pairs = probe[1].xcom("round_trip", "compare").value
    assert len({plain for plain, _ in pairs}) > 35
    for plain, loaded in pairs:
        assert loaded == plain


def test_keys_items_relays_and_lazy_results_arrive_as_they_did(probe):
    plain, saved = (probe[1].xcom("wiring", f"{way}_seen").value for way in ("plain", "saved"))
    assert saved == plain
    assert plain[0][1:] == [True, False, 4]


def test_only_small_values_reach_the_database(probe):
    rows = [row for row in probe[1].xcoms if row.key.startswith("saved_")]
    assert sum("xcom-storage:" in row.text for row in rows) > 30
    assert max(row.size for row in rows) < 1024


def test_each_save_makes_its_own_file_under_the_root(probe, seen):
    pattern = r"xcom-storage:(contract/[\w.-]+/observe/[0-9a-f]{32}\.(\w+))"
    found = [re.fullmatch(pattern, path) for path in seen["paths"]]
    assert [each[2] for each in found] == ["json", "json", "bin", "parquet", "parquet", "json"]
    assert len(set(seen["paths"])) == 6
    assert all((probe[2] / each[1]).is_file() for each in found)


def test_what_must_not_be_stored_is_returned_as_it_is(seen):
    assert seen["kept"] == dict.fromkeys(seen["kept"], True)


def test_bytes_and_nan_survive(seen):
    assert (seen["bytes"], seen["nan"]) == (True, "[nan]")


def test_odd_ids_give_plain_folders(seen):
    path, is_loaded = seen["odd"]
    assert path.startswith(f"xcom-storage:_./{'_' * 100}/a_b_c/")
    assert is_loaded


def test_only_the_given_keys_are_fetched(seen):
    assert seen["keys"]
    assert seen["frame keys"] == {"a": "dict", "b": "DataFrame", "c": "str"}


def test_failures_are_loud(seen):
    assert seen["missing"].startswith("StorageError: cannot read contract/")
    assert "the storage root must be a URL" in seen["bad_root"]
    assert [text.startswith("StorageError: not a path") for text in seen["malformed"]] == [True] * 5


def test_with_pickling_only_what_json_keeps_is_stored(probe, seen):
    stored_and_same = [[True, True]] * 3 + [[False, True]] * 4
    assert seen["pickling"] == (stored_and_same if probe[0].major == 2 else None)


def test_files_of_format_1_still_open(probe):
    assert probe[1].xcom("version_1", "open_old_files").value == [
        "[{'id': 1, 'city': 'São Paulo', 'pair': (1, 2)}]",
        "00ff0d0a",
        "id,city\n1,Oslo\n2,Kraków\n",
        True,
    ]
