"""XCM206: what each version's codec refuses, and what even pickle does."""

import pytest

from tests.rules.harness import check

HEAD = """
import collections, datetime, enum, math, uuid
import numpy, pandas, polars

class Colour(enum.Enum):
    RED = 1

class Size(str, enum.Enum):
    SMALL = "s"

def helper(): ...
"""
# Each value, and the codecs that refuse it.
VALUES = {
    "uuid.uuid4()": "2",
    "{(1, 2): 3}": "2",
    "[math.inf]": "3",
    "{'mean': numpy.nan}": "3",
    "b'ok'": "2 3",
    "Colour.RED": "2 3",
    "collections.deque([1])": "2 3",
    "datetime.time(17)": "2 3",
    "pandas.Timestamp.now()": "2 3",
    "pandas.read_csv('a.csv').columns": "2 3",
    "pandas.read_csv('a.csv')['city'].unique()": "2 3",
    "pandas.read_csv('a.csv')['city'].values": "2 3",
    "helper": "2 3",
    "lambda: 1": "2 3 pickle",
    "{'a': 1}.keys()": "2 3 pickle",
    "str(uuid.uuid4()), uuid.uuid4().hex": "",
    "Size.SMALL, Colour.RED.value": "",
    "list(collections.deque([1])), b'ok'.decode()": "",
    "pandas.Timestamp.now().isoformat(), datetime.time(17).hour": "",
    "list(pandas.read_csv('a.csv').columns), pandas.read_csv('a.csv').columns.tolist()": "",
    "pandas.read_csv('a.csv')['city'].unique().tolist()": "",
    "polars.read_csv('a.csv').columns": "",
}


@pytest.mark.parametrize("codec", ["2", "3", "pickle", "unknown"])
def test_values(tmp_path, codec):
    def expect(refusing):
        is_refused = refusing.startswith("2 3") if codec == "unknown" else codec in refusing.split()
        return "  # expect: XCM206" * is_refused

    tasks = "".join(
        f"    @task\n    def f{n}():\n        return {value}{expect(refusing)}\n    f{n}()\n"
        for n, (value, refusing) in enumerate(VALUES.items())
    )
    files = {"dag.py": f"{HEAD}with DAG('d'):\n{tasks}"}
    if codec == "pickle":
        files[".env"] = "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=True  # expect: XCM502\n"
    check(tmp_path, files, airflow={"2": 2, "3": 3, "pickle": 2}.get(codec))
