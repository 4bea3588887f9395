"""Analysing a small project written by a test."""

from textwrap import dedent, indent

from tests.support.files import write
from xcomlint.dags.analyse import Analyser
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

HEADER = """\
import base64, csv, gzip, io, json, os, pickle, sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import requests
from airflow import DAG
from airflow.decorators import dag, task, task_group
from airflow.models import BaseOperator, Variable
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator, get_current_context
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.utils.task_group import TaskGroup

import vendor

URL = "https://api.example.com/things"
"""


def analyse(root, source, files=None, *, entry="flow.py", version=None, import_roots=(), **options):
    write(root, {entry: HEADER + dedent(source), **(files or {})})
    return Analyser(Sources(str(root), Disk(), import_roots), **options).analyse(
        str(root / entry), version
    )


def only_dag(*args, **kwargs):
    [dag] = [each for each in analyse(*args, **kwargs).dags if not each.unused_code]
    return dag


def tasks_of(*args, **kwargs):
    return {task.task_id: task for task in only_dag(*args, **kwargs).tasks}


def task_source(*bodies):
    """A DAG of tasks `t0`, `t1`...; each but the first gets the one before as `value`."""
    source, call = "", ""
    for number, body in enumerate(bodies):
        parameters = "value, ti=None" if number else "ti=None"
        source += f"@task\ndef t{number}({parameters}):\n{indent(dedent(body), '    ')}\n"
        call = f"t{number}({call})"
    return f'{source}with DAG("d"):\n    {call}\n'


def kind_pushed(task):
    kinds = {push.content.payload.kind.value for push in task.pushes if push.content.payload}
    assert task.pushes and len(kinds) < 2
    return kinds.pop() if kinds else "light"
