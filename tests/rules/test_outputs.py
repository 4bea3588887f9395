"""`multiple_outputs`: when Airflow infers it, and what it then needs."""

import pytest

from tests.rules.harness import check

ANNOTATIONS = {
    "dict[str, Missing]": False,
    "dict[str, Literal['Missing']]": True,
    "dict[str, Checked]": False,
    "'Mapping[str, int]'": True,
    "'dict | None'": False,
    "Optional[dict]": False,
    "Annotated[dict, 'rows']": True,
    "collections.ChainMap": True,
    "Typed": True,
    "Alias": True,
    "Model": False,
    "Local": False,
}


def test_inference(tmp_path):
    tasks = "".join(
        f"    @task\n    def f{n}() -> {annotation}:\n"
        f"        return [1]{'  # expect: XCM210' * inferred}\n    f{n}()\n"
        for n, (annotation, inferred) in enumerate(ANNOTATIONS.items())
    )
    text = f"""\
from __future__ import annotations
import collections
from typing import TYPE_CHECKING, Annotated, Literal, Mapping, Optional, TypedDict
from airflow.decorators import dag, task
from pydantic import BaseModel
if TYPE_CHECKING:
    from other import Checked
class Typed(TypedDict): ...
class Model(BaseModel): ...
Alias = dict[str, int]
@dag
def d():
    class Local(TypedDict): ...
{tasks}
d()
"""
    check(tmp_path, {"annotated.py": text})


@pytest.mark.parametrize("option", ["multiple_outputs=False", "do_xcom_push=False"])
def test_it_can_be_switched_off(tmp_path, option):
    check(tmp_path, f"@task({option})\ndef f() -> dict:\n    return [1]\nwith DAG('d'):\n    f()")
