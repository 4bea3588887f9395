"""The wheel and the pre-commit hooks, installed as users install them."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.engine.test_yaml_dags import LOADER, STOCK
from tests.engine.workspace import clean_dag, heavy_dag
from tests.support.programs import program, run_checked
from xcomlint import __version__
from xcomlint.settings.names import is_settings_file

CHECKOUT = Path(__file__).parents[2]
HOOKS = ".pre-commit-hooks.yaml"


def git(*arguments, cwd="."):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return run_checked(["git", *identity, *arguments], cwd=cwd).strip()


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The working tree's package, in a repository of its own."""
    folder = tmp_path_factory.mktemp("release")
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(CHECKOUT / "xcomlint", folder / "xcomlint", ignore=skipped)
    for path in [*CHECKOUT.glob("[A-Z]*.*"), CHECKOUT / "pyproject.toml", CHECKOUT / HOOKS]:
        shutil.copy(path, folder)
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"]):
        git(*command, cwd=folder)
    return folder


def test_the_hooks_receive_settings_and_templates():
    settings = [".env", "prod.env", ".env.local", "a/Dockerfile", "Dockerfile.dev", "airflow.cfg"]
    settings += ["compose.yml", "helm/values.yaml", "env.sh", "airflow.cfg.tmpl", ".envrc"]
    assert all(map(is_settings_file, settings))
    for hook in yaml.safe_load((CHECKOUT / HOOKS).read_text()):
        pattern = re.compile(hook["files"])
        assert all(map(pattern.search, [*settings, "dags/a.py", "q.sql", "q.sql.j2", "t.json"]))
        assert not any(map(pattern.search, ["README.md", "data.csv", "setup.cfg"]))


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(workspace, release, tmp_path):
    run_checked([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", release])
    (wheel,) = tmp_path.glob("dist/*.whl")
    run_checked([sys.executable, "-m", "venv", tmp_path / "env"])
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run_checked([scripts / "pip", "install", "--no-compile", wheel, "flake8"])
    workspace.write({"dags/sales.py": heavy_dag()})

    def installed(name, *arguments):
        return workspace.execute(scripts / name, *arguments)

    assert installed("xcomlint", "--version").out == f"xcomlint {__version__}\n"
    assert installed("xcomlint", "check") == workspace.check()
    assert "sales.py:8:5: XCM101" in installed("flake8", "dags").out
    assert "DataFrame" in installed("xcomlint", "rule", "XCM101").out
    assert "extract" in installed("xcomlint", "graph").out
    for arguments in (
        ["graph", "--format", "html"],
        ["audit", "--db", "sqlite:///airflow.db"],
        ["server"],
    ):
        status, _, err = installed("xcomlint", *arguments)
        assert (status, "extra" in err or "xcomlint[" in err) == (2, True), err
    assert installed("xcomlint", "check", "--fix", "--storage-root", "s3://c@bucket/x").status == 1
    assert installed("xcomlint", "check").status == 0


@pytest.mark.slow
def test_the_pre_commit_hooks(workspace, release, tmp_path):
    hooks = [{"id": "xcomlint"}, {"id": "xcomlint-fix"}]
    config = {
        "repos": [
            {"repo": str(release), "rev": git("rev-parse", "HEAD", cwd=release), "hooks": hooks}
        ]
    }
    workspace.write(
        {".pre-commit-config.yaml": yaml.safe_dump(config), "dags/sales.py": clean_dag()}
    )
    workspace.write({"xcomlint.toml": 'storage-root = "s3://conn@bucket/xcom"'})
    git("init")

    def run_hook(name):
        git("add", ".")
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        return workspace.execute(program("pre-commit"), "run", name, env=environment)

    assert run_hook("xcomlint").status == 0
    git("commit", "--no-gpg-sign", "-m", "Start")
    assert git("status", "--porcelain") == ""

    workspace.write({".env": "AIRFLOW__CORE__ENABLE_XCOM_PICKLING=true\n"})
    status, out, _ = run_hook("xcomlint")
    assert (status, "XCM502" in out) == (1, True)
    Path(".env").unlink()

    workspace.write({"dags/load.py": LOADER, "dags/stock.yml": STOCK.replace("cuont", "count")})
    git("add", ".")
    git("commit", "--no-gpg-sign", "-m", "Add a DAG in YAML")
    workspace.write({"dags/stock.yml": STOCK})
    status, out, _ = run_hook("xcomlint")
    assert (status, "dags/stock.yml:9" in out) == (1, True)
    git("checkout", "HEAD", "dags/stock.yml")

    workspace.write({"dags/sales.py": heavy_dag()})
    status, out, _ = run_hook("xcomlint")
    assert (status, "XCM101" in out) == (1, True)
    assert run_hook("xcomlint-fix").status == 1
    assert Path("dags/xcom_storage.py").exists()
    assert run_hook("xcomlint-fix").status == run_hook("xcomlint").status == 0
