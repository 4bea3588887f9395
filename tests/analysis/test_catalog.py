"""The built-in catalogue, and teams' additions."""

import re
from pathlib import Path

import pytest

from tests.analysis.harness import kind_pushed, task_source, tasks_of
from xcomlint.catalog.load import CatalogError, built_in_tables, load_catalog
from xcomlint.catalog.validate import faults

DOCS = Path(__file__).parents[2] / "docs" / "catalog.md"


def test_the_built_in_tables_are_valid():
    assert list(faults(built_in_tables(), built_in_tables())) == []


def test_the_documented_example(tmp_path):
    (tmp_path / "acme.toml").write_text(
        re.findall(r"```toml\n(\[acme.*?)```", DOCS.read_text(), re.S)[0]
    )
    source = """
from acme.airflow import ExportOperator, job
from acme.warehouse import Client, load_table

@job
def whole():
    return load_table("orders")
@job
def few():
    return Client().query("SELECT * FROM orders LIMIT 5")
@job
def many():
    return Client().query("SELECT * FROM orders")
with DAG("d"):
    ExportOperator(task_id="export", source=whole(), label=few())
    many()
"""
    tasks = tasks_of(tmp_path, source, catalog_files=[str(tmp_path / "acme.toml")])
    assert [kind_pushed(tasks[name]) for name in ("whole", "few", "many")] == [
        "dataframe",
        "light",
        "rows",
    ]
    assert tasks["export"].upstream == ("whole",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[a]\nf = "pandas.Dataframe"', "did you mean `pandas.DataFrame`"),
        ('[a]\nf = { return = "rows" }', "did you mean `returns`"),
        ('[a]\nf = { source = "row" }', "did you mean `rows`"),
        ('[a]\nf = { small = "yes" }', "`small` must be true or false"),
        ('["a.B"]\noperator = { template_fields = "sql" }', "must be a list of strings"),
        ('[a.b]\nf = "rows"', "needs quotes"),
        ('f = "rows"', "must stand in a table"),
        ('["xcomlint.words"]\nsecret_name = ["*pin"]', "did you mean `secret_names`"),
        ('["xcomlint.words"]\nsecret_names = "*pin"', "must be a list of strings"),
        ("[a", "line 1|end of document"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(CatalogError, match=f"a.toml: .*({message})"):
        load_catalog([str(tmp_path / "a.toml")])


def test_a_teams_words_are_added_to_the_built_in_ones(tmp_path):
    (tmp_path / "a.toml").write_text('["xcomlint.words"]\nsettings_files = ["ajustes"]')
    source = task_source(*(f"return open('/{n}.json').read()" for n in ("ajustes", "config", "a")))
    tasks = tasks_of(tmp_path, source, catalog_files=[str(tmp_path / "a.toml")])
    assert [kind_pushed(task) for task in tasks.values()] == ["light", "light", "file"]
