"""A session in real Neovim."""

import json
import os
from pathlib import Path

import pytest

from tests.server.shop import FILES, HEAVY
from tests.support.files import write
from tests.support.programs import program, run_checked

pytestmark = pytest.mark.slow


def test_neovim(installed, tmp_path):
    root, script = tmp_path / "shop", Path(__file__).with_name("neovim.lua")
    write(root, FILES | {"dags/archive.sh": ""})
    given = {"XCOMLINT": program("xcomlint"), "SEEN": str(tmp_path / "seen.json")}
    given |= {"LIGHT": HEAVY[0], "HEAVY": HEAVY[1]}
    given |= {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "STATE", "DATA")}
    command = [
        installed("nvim"),
        "--headless",
        "--clean",
        "-n",
        "dags/steps.py",
        "-c",
        f"luafile {script}",
    ]
    run_checked(command, cwd=root, env=os.environ | given, timeout=300)

    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert "pushed by `daily.extract`" in seen.pop("hover", ""), seen
    assert seen == {
        "marked": 'ti.xcom_pull(task_ids="daily.extract", key="row_cont")',
        "fix": 'Change "row_cont" to "row_count"',
        "definition": str(root / "dags/orders.py"),
        "references": 3,
        "completion": "daily.extract",
    }
    steps = (root / "dags/steps.py").read_text(encoding="utf-8")
    assert '"😀 é", ti.xcom_pull(task_ids="daily.extract", key="row_count"))' in steps
    assert "xcom_storage.save(" in steps
    compile((root / "dags/xcom_storage.py").read_bytes(), "xcom_storage.py", "exec")
    run_checked([program("xcomlint"), "check"], cwd=root)
