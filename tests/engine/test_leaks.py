"""A password in the user's files appears in nothing that is printed or stored."""

import pytest

from tests.engine.workspace import heavy_dag
from tests.support.pages import unpacked
from xcomlint.cli.check_report import FORMATS
from xcomlint.cli.main import run
from xcomlint.model.masking import masked

URL = "postgresql://etl:HUNTER2@db/x"
LEAKY = f"""\
import pandas as pd
from airflow import DAG
from airflow.decorators import task

@task
def extract(ti=None):
    ti.xcom_push(key="{URL}", value={{"{URL}": "{URL}"}})
    return pd.read_sql("select * from t", "{URL}")

@task
def load(frame, ti=None):
    print(len(frame), ti.xcom_pull(task_ids="extract", key="{URL}y"))

with DAG("sales"):
    load(extract())
"""


@pytest.mark.parametrize(
    "text",
    [
        "postgresql+psycopg2://etl:SECRET@db:5432/x",
        "s3://KEY:SECRET/SECRET@bucket/x",
        "redis://:SECRET@SECRET@cache",
        "https://SECRET@git.example.com/a.git",
        "https://api.example.com/v1?q=1&api_key=SECRET&page=2",
        'f"{base}?appid=SECRET"',
        "jdbc:sqlserver://db;user=etl;password=SECRET;ssl=true",
        "https://a.blob.core.windows.net/b?sv=1&sig=SECRET",
        "https://hooks.slack.com/services/SECRET/SECRET",
        "Hooks.Slack.Com/services/SECRET/SECRET",
        "https://api.telegram.org/botSECRET:SECRET/sendMessage",
    ],
)
def test_secrets_are_masked_in_place(text):
    assert "SECRET" not in masked(text)
    assert len(masked(text)) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        "s3://aws_default@bucket/xcom",
        "http://host:8080/users/a@example.com",
        'f"postgresql://{user}:{password}@db/x?token={token}"',
        "https://example.com/?sort=name&monkey=1",
        'ti.xcom_pull(task_ids="a", key="rows")',
    ],
)
def test_other_text_stays(text):
    assert masked(text) == text


@pytest.mark.parametrize("form", FORMATS)
def test_no_report_and_no_cache_holds_a_password(workspace, form):
    direct = heavy_dag().replace("return frame", f"return pd.read_csv('{URL}')")
    workspace.write({"dags/a.py": LEAKY, "dags/b.py": direct})
    result = workspace.check("--format", form, "--storage-root", "s3://c@b/x")
    stored = [path.read_text() for path in (workspace.root / ".xcomlint_cache").iterdir()]
    assert result.status == 1
    assert "HUNTER2" not in "".join([result.out, result.err, *stored])


@pytest.mark.parametrize("form", ["text", "json", "dot", "mermaid", "html"])
def test_no_graph_holds_a_password(workspace, capsys, form):
    workspace.write({"dags/a.py": LEAKY})
    run(["graph", "--format", form])
    output = unpacked("".join(capsys.readouterr()))
    assert "extract" in output
    assert "HUNTER2" not in output


def test_an_error_in_a_deployment_file_quotes_none_of_it(workspace):
    settings = "AIRFLOW__CORE__XCOM_BACKEND: x\nPW: !HUNTER2!x\n"
    workspace.write({"compose.yaml": settings})
    result = workspace.check()
    assert "XCM001" in result.out
    assert "HUNTER2" not in result.out + result.err
