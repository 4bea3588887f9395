"""Each XCM2xx rule's bad example misbehaves on real Airflow, and its good one does not."""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.rules.examples import IMPORTS, STORAGE_MODULE, example
from tests.support.runner import run_dags, run_python, sqlite_database
from xcomlint.rules import all_rules

pytestmark = pytest.mark.slow

RULES = [rule for rule in all_rules() if rule.code.startswith("XCM2")]
RECORD_PRINTS = """
def print(value):
    with open(__file__ + ".out", "a") as file:
        file.write(f"{value}\\n")
"""
# What the tasks print or echo last, for the bad example and for the good one.
PRINTED = {
    "XCM201": (["None"], ["day=2025-03-01"]),
    "XCM202": (["None"], ["stable"]),
    "XCM203": (["None"], ["1.08"]),
    "XCM204": (["None"], ["batch-17"]),
    "XCM205": ([str(list("['orders', 'returns']"))], ["['orders', 'returns']"]),
    "XCM206": ([], ["['2025-03-01', '2025-03-02']"]),
    "XCM207": (["closing the month"], []),
    "XCM208": (["0", "0"], ["0", "100"]),
    "XCM209": (["{{ ti.xcom_pull(task_ids='newest') }}"], ["2025-03"]),
    "XCM210": (["None"], ["batch-17"]),
    "XCM212": ([], ["march"]),
    "XCM213": ([], ["310"]),
    "XCM214": ([], ["0"]),
    "XCM215": ([str(list("a.pq"))], ["['a.pq']"]),
    "XCM216": ([], ["fast"]),
    "XCM217": ([], ["a.csv"]),
    "XCM218": ([], ["200"]),
    "XCM219": ([], ["orders", "returns"]),
    "XCM220": (["batch-17"], ["batch-17"]),  # `dag.test()` runs all tasks in one process
}
FAILING = {f"XCM{number}" for number in (206, 208, 212, 213, 214, 216, 217, 218, 219)}


@pytest.fixture(scope="module")
def runs(airflow, tmp_path_factory):
    """The state and the output of every example, by DAG id."""
    folder = tmp_path_factory.mktemp("dags")
    (folder / "xcom_storage.py").write_text(STORAGE_MODULE)
    for rule in RULES:
        for heading in ("Bad", "Good"):
            dag_id = f"{rule.code}_{heading}"
            text = re.sub(r'DAG\("\w+"', f'DAG("{dag_id}"', example(rule, heading)[1])
            (folder / f"{dag_id}.py").write_text(IMPORTS + RECORD_PRINTS + text)
    root = tmp_path_factory.mktemp("storage").as_uri()
    outcome = run_dags(airflow, folder, env={"AIRFLOW__XCOM_STORAGE__ROOT": root})
    assert outcome.import_errors == {}

    def printed(dag_id):
        if echoed := outcome.xcom(dag_id, "load"):
            return [echoed.value]
        path = folder / f"{dag_id}.py.out"
        return path.read_text().splitlines() if path.exists() else []

    return {dag_id: (state, printed(dag_id)) for dag_id, state in outcome.states.items()}


@pytest.mark.parametrize("code", [rule.code for rule in RULES if rule.code != "XCM211"])
def test_examples(airflow, runs, code):
    wrong, right = PRINTED[code]
    if code in ("XCM204", "XCM215") and airflow.major == 2:  # which is why they need the version
        wrong = right
    assert runs[f"{code}_Bad"] == ("failed" if code in FAILING else "success", wrong)
    state, printed = runs[f"{code}_Good"]
    if code == "XCM219":  # Airflow runs the instances of a mapped task in any order
        printed = sorted(printed)
    assert (state, printed) == ("success", right)


def test_a_reader_without_load_measures_the_reference(runs):
    assert runs["XCM211_Bad"] == ("success", ["2"])
    assert runs["XCM211_Good"] == ("success", ["500"])


@pytest.mark.parametrize(("heading", "printed"), [("Bad", "None"), ("Good", "batch-17")])
def test_a_global_does_not_reach_another_process(airflow, tmp_path, heading, printed):
    (rule,) = (rule for rule in RULES if rule.code == "XCM220")
    (folder := tmp_path / "dags").mkdir()
    (folder / "stock.py").write_text(IMPORTS + RECORD_PRINTS + example(rule, heading)[1])
    database = sqlite_database(airflow, tmp_path / "airflow.db")
    run_dags(airflow, folder, database=database)
    with closing(sqlite3.connect(tmp_path / "airflow.db")) as connection:
        ((run_id,),) = connection.execute("SELECT run_id FROM dag_run")
    again = ["-m", "airflow", "tasks", "test", "stock", "report", run_id]
    run_python(airflow, again, database, {"AIRFLOW__CORE__DAGS_FOLDER": str(folder)})
    assert (folder / "stock.py.out").read_text().splitlines() == ["batch-17", printed]
