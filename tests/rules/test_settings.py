import textwrap

import pytest

from tests.rules.harness import lint
from xcomlint.model.deployment import OBJECT_STORAGE
from xcomlint.model.facts import merge
from xcomlint.rules import run_rules
from xcomlint.settings.names import is_settings_file
from xcomlint.settings.read import read_settings
from xcomlint.source.disk import Disk

PICKLE = "AIRFLOW__CORE__ENABLE_XCOM_PICKLING"
BACKEND = f"AIRFLOW__CORE__XCOM_BACKEND={OBJECT_STORAGE}"
THRESHOLD = "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_THRESHOLD"
PATH = "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_PATH"
COMPRESSION = "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_COMPRESSION"
STORAGE = f"{BACKEND}\n{PATH}=s3://aws@lake/xcom\n"
CFG = f"""\
[core]
xcom_backend = {OBJECT_STORAGE}
[common.io]
xcom_objectstorage_path = s3://aws@lake/xcom
xcom_objectstorage_compression =
"""


def findings_for(folder, files):
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(data)
    disk = Disk()
    return run_rules(merge(read_settings(str(folder / name), disk) for name in files))


def shown(folder, files):
    """Each finding's code, and the text in its span."""
    results = []
    for finding in findings_for(folder, files):
        path, line, column, end_line, end_column = finding.span
        assert end_line == line
        with open(path, encoding="utf-8-sig") as file:
            text = file.read().split("\n")[line - 1]
        results.append((finding.code, text[column - 1 : end_column - 1]))
    return results


# The faulty setting stands between « and ».
PICKLING_ON = [
    ("airflow.cfg", "[core]\nfernet_key = hunter2\n«enable_xcom_pickling = True»\n"),
    ("airflow.cfg", '[Core]\n«Enable_XCom_Pickling: "true"»  ; hunter2\n'),
    ("airflow.cfg", "[core]\n«enable_xcom_pickling =»\n    1\n"),
    (".env", f"«{PICKLE}=True»\nPASSWORD=hunter2"),
    (".env", f"«{PICKLE.lower()}='TRUE'» # hunter2"),
    (".env.local", f"«{PICKLE} = t»"),
    ("prod.env", f"export «{PICKLE}: true»"),
    ("run.sh", f'export A=hunter2 «{PICKLE}="True"» B=hunter2'),
    ("run.sh", f"\tÜBER=größe «{PICKLE}=1»; airflow standalone"),
    ("run.sh", f'docker run -e A=hunter2 \\\n  -e «"{PICKLE}=True"» \\\n  airflow'),
    ("run.sh", f'echo «"export {PICKLE}=True"» >> ~/.bashrc'),
    ("run.sh", "helm upgrade --set «config.core.enable_xcom_pickling=True» airflow ."),
    ("Dockerfile", f"FROM airflow\nENV «{PICKLE} True»"),
    ("airflow.Dockerfile", f"ENV A=hunter2 \\\n    «{PICKLE}=True» \\\n    B=1"),
    ("compose.yaml", f"x-env: &env\n  «{PICKLE}: 'true'»\na: *env\nb:\n  <<: *env"),
    ("compose.yml", f"environment:\n  - A=hunter2\n  - «{PICKLE}=True» # hunter2"),
    ("compose.yml", f'environment: ["A=hunter2", "«{PICKLE}=True»"]'),
    ("compose.yml", f"environment: {{A: hunter2, «{PICKLE}: true», B: hunter2}}"),
    ("compose.yml", f"command: |\n  export «{PICKLE}=True»\n  airflow scheduler\n"),
    ("values.yaml", "config:\n  core:\n    «enable_xcom_pickling: 'True'»"),
    ("values.yaml", f'env:\n  - name: «{PICKLE}»\n    value: "True"'),
    ("values.yaml", f"extraEnv: |\n  - name: «{PICKLE}»\n    value: 'True'\nother: 1"),
    ("map.yaml", "a: 1\n---\ndata:\n  airflow.cfg: |\n    [core]\n    «enable_xcom_pickling = 1»"),
    ("mwaa.yaml", "AirflowConfigurationOptions:\n  «core.enable_xcom_pickling: true»\nR: !Ref r"),
]
SAVED_AS = {
    "clean": lambda text: text,
    "bom-crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(("name", "marked"), PICKLING_ON)
def test_the_span_covers_the_setting_alone(tmp_path, name, marked, saved_as):
    text = SAVED_AS[saved_as](marked.replace("«", "").replace("»", ""))
    assert is_settings_file(name)
    assert shown(tmp_path, {name: text}) == [("XCM502", marked.split("«")[1].split("»")[0])]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("airflow.cfg", "[core]\n# enable_xcom_pickling = True\n; enable_xcom_pickling = True"),
        ("airflow.cfg", "[core]\nenable_xcom_pickling = False  # was True"),
        ("airflow.cfg", "[webserver]\nenable_xcom_pickling = True"),
        ("airflow.cfg", "[common.io]\nxcom_objectstorage_threshold = -1"),
        (".env", f"A=1 # {PICKLE}=True"),
        (".env", f"OLD_{PICKLE}=True"),
        (".env", f"{PICKLE}=${{PICKLING}}"),
        ("run.sh", f'echo "never set {PICKLE}=True"'),
        ("run.sh", f'echo "{PICKLE}=True" >&2'),
        ("run.sh", f'grep -q "{PICKLE}=True" .env && exit 1'),
        ("Dockerfile", f"ARG {PICKLE}=True"),
        ("compose.yml", f"environment:\n  {PICKLE}:\n  # {PICKLE}: true"),
        ("compose.yml", f"a: &a [*a]\n? [{PICKLE}]\n: true"),
        ("chart.yaml", f"{{{{- if .Values.old }}}}\n{PICKLE}: true\n{{{{- end }}}}"),
        ("deep.yaml", f"{PICKLE}: " + "[" * 600 + "]" * 600),
    ],
)
def test_look_alikes_are_silent(tmp_path, name, text):
    assert shown(tmp_path, {name: text}) == []


@pytest.mark.parametrize(
    ("files", "faulty"),
    [
        ({".env": f"{STORAGE}{THRESHOLD}=-1"}, [f"{THRESHOLD}=-1"]),
        ({".env": f"{STORAGE}{THRESHOLD}=1MB"}, [f"{THRESHOLD}=1MB"]),
        ({".env": STORAGE}, [BACKEND]),
        ({".env": f"{BACKEND}\n{THRESHOLD}=0"}, [BACKEND]),
        ({".env": f"{BACKEND}\n{THRESHOLD}=0\n{PATH}=/data/xcom"}, [f"{PATH}=/data/xcom"]),
        ({".env": f"{STORAGE}{THRESHOLD}=0\n{COMPRESSION}=gz"}, [f"{COMPRESSION}=gz"]),
        ({".env": f"{STORAGE}{THRESHOLD.replace('COMMON_IO', 'CORE')}=0"}, [BACKEND]),
        ({"a.sh": f"{STORAGE}echo ${THRESHOLD} ${{{THRESHOLD}}}"}, [BACKEND]),
        ({"airflow.cfg": CFG, ".env": f"{THRESHOLD}=-1"}, [f"{THRESHOLD}=-1"]),
        (
            {"airflow.cfg": CFG + "xcom_objectstorage_threshold = 0", ".env": f"{THRESHOLD}=-1"},
            [],
        ),
        (
            {"dev.env": f"{STORAGE}{THRESHOLD}=-1", "prod.env": f"{STORAGE}{THRESHOLD}=0"},
            [f"{THRESHOLD}=-1"],
        ),
        ({".env": f"{STORAGE}{THRESHOLD}=0\n{COMPRESSION}=gzip"}, []),
        ({".env": f"{STORAGE}{THRESHOLD}=$LIMIT"}, []),
        ({".env.example": f"{BACKEND}\n{THRESHOLD}=0\n{PATH}="}, []),
        ({"Dockerfile": f"ENV {BACKEND}", ".env": f"{PATH}=gs://lake/x\n{THRESHOLD}=0"}, []),
        ({"airflow.cfg": CFG + "xcom_objectstorage_threshold = -1", ".env": f"{THRESHOLD}=0"}, []),
        ({"compose.yml": f"env_file: .env\nenvironment:\n  - {BACKEND}"}, []),
        ({"a.sh": f"source /etc/secrets\n{BACKEND}"}, []),
        ({".env": STORAGE, "values.yaml": f"env:\n- name: {THRESHOLD}\n  valueFrom: {{}}"}, []),
        ({"airflow.cfg": CFG, "a.sh": "crudini --set f s xcom_objectstorage_threshold 0"}, []),
    ],
)
def test_the_backend_is_judged_across_files(tmp_path, files, faulty):
    assert shown(tmp_path, files) == [("XCM501", text) for text in faulty]


def test_a_variable_overrides_pickling_in_the_config_file(tmp_path):
    files = {"airflow.cfg": "[core]\nenable_xcom_pickling = True", ".env": f"{PICKLE}=False"}
    assert shown(tmp_path, files) == []


def test_no_value_of_another_setting_is_kept(tmp_path):
    text = f"""\
        AIRFLOW__CORE__FERNET_KEY=hunter2
        helm install --set config.core.enable_xcom_pickling=True,password=hunter2
        {PICKLE}=True DB=hunter2
    """
    (tmp_path / "a.sh").write_text(textwrap.dedent(text))
    facts = read_settings(str(tmp_path / "a.sh"), Disk())
    assert [each.value for each in facts.settings] == [None, "True"]
    assert "hunter2" not in repr(facts)


def test_broken_yaml_is_reported_without_its_text(tmp_path):
    files = {"compose.yml": f"environment:\n\tPASSWORD: hunter2\n\t{PICKLE}: true"}
    (finding,) = findings_for(tmp_path, files)
    assert "not valid YAML" in finding.message and "hunter2" not in finding.message
    assert shown(tmp_path, files) == [("XCM001", "")]


def test_a_huge_file_is_reported_only_if_it_is_airflows(tmp_path):
    huge = b"#" * 2_000_001
    findings = findings_for(tmp_path, {"airflow.cfg": huge, "data.yaml": huge})
    assert [(each.code, each.span.path) for each in findings] == [
        ("XCM002", str(tmp_path / "airflow.cfg"))
    ]


@pytest.mark.parametrize("name", ["setup.cfg", "env.py", "dockerfile_utils.py", "Dockerfile.md"])
def test_other_files_are_not_settings(name):
    assert not is_settings_file(name)


@pytest.mark.parametrize(
    ("major", "name", "text", "codes"),
    [
        (1, "airflow.cfg", "[core]\nenable_xcom_pickling = True", []),
        (2, "airflow.cfg", "[core]\nenable_xcom_pickling = True", ["XCM502"]),
        (2, "airflow.cfg", "[core]\nbase_log_folder = /\nenable_xcom_pickling = 1", ["XCM502"]),
        (1, ".env", f"{PICKLE}=True", ["XCM502"]),
        (2, "test.env", f"{PICKLE}=True", []),
        (2, "latest.env", f"{PICKLE}=True", ["XCM502"]),
    ],
)
def test_pickling_that_no_deployment_chose_is_no_finding(tmp_path, major, name, text, codes):
    files = {"dag.py": "DAG('d')", name: text}
    assert [each.code for each in lint(tmp_path, files, airflow=major)] == codes
