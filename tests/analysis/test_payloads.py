"""Which values are bulk data. Each case is the body of a task."""

from pathlib import Path

import pytest

from tests.analysis.harness import kind_pushed, task_source, tasks_of

FRAME = "df = pd.read_csv('/data/a.csv')\n"
BODY = "body = requests.get(URL).json()\n"

# Each file is named after the kind that its tasks push. Blank lines stand between the tasks.
CASES = [
    pytest.param(file.stem, body, id=f"{file.stem}-{number}")
    for file in sorted((Path(__file__).parents[1] / "fixtures" / "payloads").iterdir())
    for number, body in enumerate(file.read_text().split("\n\n"))
]


@pytest.mark.parametrize(("kind", "body"), CASES)
def test_kind(tmp_path, kind, body):
    assert kind_pushed(tasks_of(tmp_path, task_source(body))["t0"]) == kind, body


@pytest.mark.parametrize(
    ("first", "second", "kinds"),
    [
        ("return requests.get(URL).text", "return value.split('\\n')", ("http", "http")),
        ("return requests.get(URL).text", "return len(value)", ("http", "light")),
        (FRAME + "return {'df': df, 'n': 1}", "return value['n']", ("dataframe", "light")),
        (FRAME + "return {'df': df, 'n': 1}", "return value['df']", ("dataframe", "dataframe")),
        (FRAME + "return df.to_json()", "return pd.read_json(value)", ("dataframe", "dataframe")),
        ("return [{'a': 1}]", "return pd.DataFrame(value)", ("light", "light")),
        ("return '/data/a.json'", "return pd.read_json(value)", ("light", "dataframe")),
        (BODY + "return body['pads']", "return len([p for p in value])", ("http", "light")),
        (BODY + "return body['pads']", "return str(value)", ("light", "light")),
        (BODY + "return body", "return value['job_id']", ("light", "light")),
        (BODY + "return body", "return value['job_id'], len(value['rows'])", ("http", "light")),
        ("return vendor.fetch()", "return len(pd.DataFrame(value))", ("json", "light")),
    ],
)
def test_from_one_task_to_the_next(tmp_path, first, second, kinds):
    tasks = tasks_of(tmp_path, task_source(first, second))
    assert (kind_pushed(tasks["t0"]), kind_pushed(tasks["t1"])) == kinds


def test_the_trail_leads_back_to_the_origin(tmp_path):
    tasks = tasks_of(tmp_path, task_source("return requests.get(URL).text", "return value"))
    trail = tasks["t1"].pushes[0].content.payload.trail
    assert [note.text for note in trail] == ["loaded here", "pushed by `t0`", "pulled by `t1`"]


@pytest.mark.parametrize(
    ("use", "kind"),
    [
        ("json.loads(value)", "http"),
        ("value.splitlines()", "http"),
        ("pd.read_csv(io.StringIO(value))", "http"),
        ("json.loads(value)['jobId']", "light"),
        ("print(value.strip())", "light"),
    ],
)
@pytest.mark.parametrize("given", ["get.output", "\"{{ ti.xcom_pull(task_ids='get') }}\""])
def test_a_reader_shows_whether_an_operators_get_is_data(tmp_path, given, use, kind):
    source = f"""
from airflow.providers.http.operators.http import HttpOperator
with DAG("d"):
    get = HttpOperator(task_id="get", method="GET", endpoint="/menu")
    get >> PythonOperator(task_id="use", python_callable=lambda value: {use}, op_args=[{given}])
"""
    assert kind_pushed(tasks_of(tmp_path, source)["get"]) == kind


@pytest.mark.parametrize(
    "text", ["df.to_string()", "'\\n'.join(f'{r.a}: {r}' for r in df.itertuples())"]
)
def test_text_is_not_called_a_frame(tmp_path, text):
    [push] = tasks_of(tmp_path, task_source(f"{FRAME}return {text}"))["t0"].pushes
    assert push.content.payload.description.startswith("text built from ")


def test_a_file_that_describes_a_dag_is_light(tmp_path):
    source = """
for path in vendor.files():
    with DAG("d"):
        settings = json.load(open(path))
        PythonOperator(task_id="t", python_callable=lambda given: given, op_args=[settings])
"""
    assert kind_pushed(tasks_of(tmp_path, source)["t"]) == "light"


def test_the_bound_is_a_setting(tmp_path):
    tasks = tasks_of(tmp_path, task_source(FRAME + "return df.head(500)"), max_items=500)
    assert kind_pushed(tasks["t0"]) == "light"


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        ("return open('/data/a', 'rb').read()", "a bytes value"),
        (FRAME + "return df['a']", "a pandas Series"),
        ("return {'p': Path('/a')}", "a pathlib.Path"),
        ("return (n for n in (1, 2))", "a generator"),
        ("return {'a': 1}.keys()", "a view of a dict"),
        ("return sqlite3.connect('a')", "a database connection"),
        ("class Box: pass\nreturn Box()", "an instance of `Box`"),
        ("return str(Path('/a'))", None),
        (FRAME + "return df", None),
        ("return np.sqrt(vendor.error())", None),
        ("yield 1\nreturn 2", None),
    ],
)
def test_what_the_codec_refuses(tmp_path, body, refused):
    notes = [
        push.content.unserialisable for push in tasks_of(tmp_path, task_source(body))["t0"].pushes
    ]
    assert [note.text for note in notes if note] == ([refused] if refused else [])


@pytest.mark.parametrize(
    ("value", "is_secret"),
    [
        ("base64.b64encode(f'{conn.login}:{conn.password}'.encode()).decode()", True),
        ("boto3.client('sts').assume_role()['Credentials']", True),
        ("boto3.client('ssm').get_parameter(Name='/db-creds/prod')['Parameter']['Value']", True),
        ("boto3.client('ssm').get_parameter(Name='/secrets/bucket', WithDecryption=True)", False),
        ("json.loads(conn.password)", True),
        ("json.loads(conn.password)['bucket']", False),
        ("conn.get_uri().replace('postgres:', 'postgresql:')", True),
        ("conn.get_uri().replace(conn.password, '***')", False),
        ("re.sub(':[^:@]+@', ':***@', conn.get_uri())", False),
    ],
)
def test_secrets(tmp_path, value, is_secret):
    body = f"import boto3, re\nconn = PostgresHook().get_connection('a')\nreturn {value}"
    [push] = tasks_of(tmp_path, task_source(body))["t0"].pushes
    assert bool(push.content.secret) == is_secret
