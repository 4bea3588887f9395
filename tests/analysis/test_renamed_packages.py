"""A folder that is imported under another name than its own."""

import pytest

from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

FILES = {
    "steps/__init__.py": "from port.steps.berths import assign",
    "steps/berths.py": "def assign(): ...",
    "settings.py": "from dotenv import load_dotenv\nHOME = '/srv'",
    "parser.py": "",
    "src/tides.py": "high = 1",
}


def find(folder, imports, name):
    for path, text in {**FILES, "flows/dag.py": imports}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    found = Sources(str(folder), Disk()).find_near(name, str(folder / "flows/dag.py"))
    return found and found.removeprefix(f"{folder}/")


@pytest.mark.parametrize(
    ("imports", "name", "path"),
    [
        ("from port.steps.berths import assign", "port.steps.berths", "steps/berths.py"),
        ("from port.steps import assign", "port.steps", "steps/__init__.py"),
        ("from port.steps import berths", "port.steps.berths", "steps/berths.py"),
        ("from dags.team.port.settings import HOME", "dags.team.port.settings", "settings.py"),
        ("from port import settings\nprint(settings.HOME)", "port.settings", "settings.py"),
        ("import port.steps.berths as berths", "port.steps.berths", "steps/berths.py"),
        ("from port.steps.berths import *", "port.steps.berths", "steps/berths.py"),
        ("from port.tides import high", "port.tides", "src/tides.py"),
        ("from port.settings import HOME\nimport port.parser", "port.parser", "parser.py"),
    ],
)
def test_the_names_that_are_imported_show_the_folder(tmp_path, imports, name, path):
    assert find(tmp_path, imports, name) == path


@pytest.mark.parametrize(
    ("imports", "name"),
    [
        ("from dateutil import parser\nparser.parse(day)", "dateutil.parser"),
        ("from dateutil.parser import parse", "dateutil.parser"),
        ("from dotenv.settings import load_dotenv", "dotenv.settings"),
        ("from airflow.settings import HOME", "airflow.settings"),
        ("from acme.settings import HOME\nfrom acme.db import read, write", "acme.settings"),
    ],
)
def test_a_library_may_share_a_name_with_a_file(tmp_path, imports, name):
    assert find(tmp_path, imports, name) is None
