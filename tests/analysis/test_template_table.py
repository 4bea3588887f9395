"""The script that tabulates the providers' template fields, and its table."""

import json

import pytest

from tests.support.environments import AIRFLOW_3, airflow_environment
from tests.support.runner import run_python
from tools.template_fields import Library, table_of
from xcomlint.catalog.providers import provider_fields

BASES = b"""
def cloud_fields(*more):
    return ("region", *more)

class CloudOperator(BaseOperator):
    template_fields = cloud_fields("body")

    def __init__(self, *, region, body=None, attempts=3, **kwargs):
        self.region, self.body = region, body
        self.attempts = attempts
"""

JOBS = b"""
from cloud.bases import CloudOperator

class JobOperator(CloudOperator):
    template_fields = (*CloudOperator.template_fields, "query")

    def __init__(self, *, sql, label, size, script, quiet, **kwargs):
        super().__init__(body={"label": label}, **kwargs)
        self._sql = sql
        self.body.update(size=size)
        self.script = script
        self.quiet = quiet

    @property
    def query(self):
        return self._sql

    def execute(self, context):
        self.render_template(self.script, context)

class ComputedOperator(BaseOperator):
    template_fields = FROM_ELSEWHERE

class Helper:
    template_fields = ("text",)
"""


def test_an_argument_is_plain_only_if_its_value_reaches_no_template():
    table = table_of(Library([("cloud.bases", BASES), ("cloud.jobs", JOBS)]))
    assert table == {
        "CloudOperator": {"templated": "body region", "plain": "attempts"},
        "JobOperator": {"templated": "body query region", "plain": "attempts quiet"},
    }


LIST_FIELDS = """
import importlib, json, pkgutil, sys
import airflow.providers.amazon.aws as aws
from airflow.sdk import BaseOperator

fields = {}
for kind in ("operators", "sensors"):
    package = importlib.import_module(f"{aws.__name__}.{kind}")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        try:
            members = vars(importlib.import_module(module.name))
        except Exception:  # it needs an optional library
            continue
        for name, cls in members.items():
            if isinstance(cls, type) and issubclass(cls, BaseOperator):
                fields[f"{module.name}.{name}"] = list(cls.template_fields)
with open(sys.argv[1], "w") as file:
    json.dump(fields, file)
"""


@pytest.mark.slow
def test_no_real_template_field_is_called_plain(tmp_path):
    script, output = tmp_path / "list_fields.py", tmp_path / "fields.json"
    script.write_text(LIST_FIELDS)
    run_python(airflow_environment(AIRFLOW_3), [script, output], f"sqlite:///{tmp_path}/a.db")
    real = json.loads(output.read_text())
    rows = {name: row for name in real if (row := provider_fields(name))}
    assert len(rows) > 200
    assert [name for name, row in rows.items() if row.plain.intersection(real[name])] == []
