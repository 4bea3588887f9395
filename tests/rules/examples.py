"""The examples on the rules' pages, and the imports that they leave out."""

import re
from pathlib import Path

import xcomlint

STORAGE_MODULE = (Path(xcomlint.__file__).parent / "fix/runtime/xcom_storage.py").read_text()

# These spellings work on Airflow 2 and 3, so they leave the version unknown.
IMPORTS = """\
from airflow import DAG
from airflow.decorators import task, task_group
from airflow.io.path import ObjectStoragePath
from airflow.models import BaseOperator, Variable
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup
"""


def example(rule, heading):
    """The language and text of a rule's "Bad" or "Good" example."""
    return re.search(rf"^{heading}:\n\n```(\w+)\n(.*?)^```", rule.page, re.M | re.S).groups()
