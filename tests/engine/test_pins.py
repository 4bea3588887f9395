import pytest

from tests.engine.workspace import miswired_dag
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.pins import Pins


def version_for(workspace, files, folder="dags"):
    workspace.write(files)
    pin = Pins(str(workspace.root), RecordingDisk()).pin_for(str(workspace.root / folder))
    return pin and pin.version


@pytest.mark.parametrize(
    ("name", "text", "version"),
    [
        ("requirements.txt", "pandas==3.0\napache-airflow==2.10.5\n", (2, 10, 5)),
        ("requirements.txt", "\ufeffApache_Airflow[amazon, http] == 3.1.0 ; x\r\n", (3, 1, 0)),
        ("requirements-dev.txt", "apache-airflow~=2.7", (2, 7)),
        ("requirements/base.txt", "apache-airflow>=2.9,<3", (2, 9)),
        ("requirements.txt", "apache-airflow<3.0.0", (2,)),
        ("requirements.txt", "apache-airflow>=3.0.2", (3, 0, 2)),
        ("requirements.txt", "apache-airflow>=2.9", None),
        ("requirements.txt", "apache-airflow>=2.9,<3.1", None),
        ("requirements.txt", "apache-airflow\n2fa==1", None),
        ("requirements.txt", "apache-airflow-providers-http==3.0.0", None),
        ("requirements.txt", "# apache-airflow==2.1.0", None),
        (
            "requirements.txt",
            "-c https://x/airflow/constraints-2.8.1/constraints-3.11.txt",
            (2, 8, 1),
        ),
        ("pyproject.toml", 'dependencies = ["apache-airflow (==3.0.*)", "x"]', (3, 0)),
        ("pyproject.toml", 'apache-airflow = "^2.6.1"', (2, 6, 1)),
        ("pyproject.toml", 'apache-airflow = { extras = ["s3"], version = "2.9.3" }', (2, 9, 3)),
        ("uv.lock", '[[package]]\nname = "apache-airflow"\nversion = "3.1.2"\n', (3, 1, 2)),
        ("poetry.lock", '[[package]]\nname = "x"\napache-airflow = ">=2.1,<3"\n', None),
        ("Pipfile.lock", '{"apache-airflow": {"hashes": ["a"], "version": "==2.5.1"}}', (2, 5, 1)),
        ("Dockerfile", "FROM apache/airflow:slim-2.9.2-python3.11", (2, 9, 2)),
        ("docker/Dockerfile", "ARG AIRFLOW_VERSION=3.0.1\nFROM x:${AIRFLOW_VERSION}", (3, 0, 1)),
        ("Dockerfile", "FROM apache/airflow:latest", None),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:12.1.0", (2, 10)),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:9", (2, 7)),
        ("Dockerfile", "FROM quay.io/astronomer/astro-runtime:13-base", (2, 11)),
        ("Dockerfile", "FROM astrocrpublic.azurecr.io/runtime:3.1", (3, 1)),
        ("Dockerfile", "FROM acme/airflow:2.2.4-python3.9", (2, 2, 4)),
        (
            "Dockerfile",
            "from --platform=linux/amd64 r.acme.io:5000/a/airflow:v2.6.3 AS b",
            (2, 6, 3),
        ),
        ("Dockerfile", "FROM acme/airflow:1.2.0", None),
        ("Dockerfile", "FROM acme/airflow:2024.1", None),
        ("compose.yaml", "image: acme/data-airflow:2.7.1", (2, 7, 1)),
        ("compose.yaml", "image: amazon/mwaa-local:2_10_3", (2, 10, 3)),
        ("helm/airflow/values.yaml", 'airflowVersion: "2.9.3"', (2, 9, 3)),
        ("values.yaml", "images:\n  repository: acme/airflow\n  tag: 2.8.1-x", (2, 8, 1)),
        ("infra/terraform/mwaa/main.tf", 'airflow_version = "2.10.1"', (2, 10, 1)),
        ("main.tf", 'variable "airflow_version" {\n default = "2.7.2"\n}', (2, 7, 2)),
        ("stack.yml", "Properties:\n  AirflowVersion: 3.0.6", (3, 0, 6)),
        ("deploy/env.tf", 'image_version = "composer-2.9.7-airflow-2.9.3"', (2, 9, 3)),
        ("create.sh", "gcloud --image-version composer-3-airflow-2.10.2-build.5", (2, 10, 2)),
        ("requirements.txt", "apache-airflow==3.1.0\r\n".encode("utf-16"), (3, 1, 0)),
        ("Dockerfile", "FROM astrocrpublic.azurecr.io/runtime:3.0-4", (3, 0)),
        ("docker-compose.yaml", "image: ${AIRFLOW_IMAGE_NAME:-apache/airflow:2.10.4}", (2, 10, 4)),
        ("compose.yml", "image: apache/airflow:${TAG:-3.1.0}", (3, 1, 0)),
        ("README.md", "apache-airflow==2.1.0", None),
    ],
)
def test_pins(workspace, name, text, version):
    assert version_for(workspace, {name: text}) == version


def test_the_nearest_pin_wins(workspace):
    files = {
        "Dockerfile": "FROM apache/airflow:2.9.0",
        "new/requirements.txt": "apache-airflow==3.1",
    }
    assert version_for(workspace, files, "new/dags") == (3, 1)
    assert version_for(workspace, files, "old/dags") == (2, 9, 0)


def test_pins_on_two_major_versions_say_nothing(workspace):
    files = {"Dockerfile": "FROM apache/airflow:3.0.0", "requirements.txt": "apache-airflow==2.9"}
    assert version_for(workspace, files) is None


def test_pins_on_one_major_version_give_the_lowest(workspace):
    files = {"Dockerfile": "FROM apache/airflow:2.10.0", "requirements.txt": "apache-airflow==2.7"}
    assert version_for(workspace, files) == (2, 7)


def test_the_option_beats_the_config_which_beats_the_pins(workspace):
    dag = miswired_dag().replace("task_ids='cuont'", "key='return_value'")
    found = [("dags/stock.py", 6, "XCM204")]
    workspace.write({"dags/stock.py": dag})
    assert workspace.sites() == []
    workspace.write({"requirements.txt": "apache-airflow==3.1.0"})
    assert workspace.sites() == found
    workspace.write({"xcomlint.toml": "airflow-version = 2"})
    assert workspace.sites() == []
    assert workspace.sites("--airflow-version", "3") == found


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", 'apache-airflow = "^2.7.3"'),
        ("requirements.txt", "apache-airflow>=3"),
        ("dags/requirements.txt", "apache-airflow>=2.2,<3"),
        ("dags/docker-compose.test.yaml", "image: apache/airflow:2.5.1"),
        ("requirements-dev.txt", "apache-airflow==3.0.0"),
        ("compose.yaml", "image: acme/airflow:3.0"),
    ],
)
@pytest.mark.parametrize("dockerfile", ["Dockerfile", "docker/Dockerfile"])
def test_the_deployed_pin_beats_floors_and_tests(workspace, dockerfile, name, text):
    files = {dockerfile: "FROM quay.io/astronomer/astro-runtime:10.3.0", name: text}
    assert version_for(workspace, files) == (2, 8)


def test_the_summary_names_the_version_and_its_source(workspace):
    workspace.write({"dags/stock.py": miswired_dag()})
    assert "Airflow version: unknown (set `airflow-version`)." in workspace.check().out
    workspace.write({"Dockerfile": "FROM acme/airflow:2.2.4"})
    assert "Airflow version: 2.2.4 (from Dockerfile)." in workspace.check().out
    assert "3 (from `airflow-version`)" in workspace.check("--airflow-version", "3").out
