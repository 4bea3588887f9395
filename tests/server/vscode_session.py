"""The extension in real VS Code, through code-server and Chromium.

code-server takes minutes to install, so this runs only when it is named:

    CODE_SERVER=path/to/code-server pytest tests/server/vscode_session.py

With PICTURE set to a path, it also saves the README's picture there.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.files import write
from tests.support.programs import program, run_checked

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
PATIENCE_MS = 180_000
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "afterDelay",
    "telemetry.telemetryLevel": "off",
    "chat.disableAIFeatures": True,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
}
PYTHON_EXTENSION = """
exports.activate = () => ({ environments: {
  getActiveEnvironmentPath: () => "selected",
  resolveEnvironment: async (name) => name === "selected" && %s,
  onDidChangeActiveEnvironmentPath: () => ({ dispose() {} }),
} });
"""
OFFLINE = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]


@pytest.fixture(scope="module")
def vsix():
    run_checked(["npm", "run", "package"], cwd=CHECKOUT / "editors/vscode")
    return CHECKOUT / "editors/vscode/xcomlint.vsix"


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(CHECKOUT / "examples", tmp_path / "sales")


@pytest.fixture
def vscode(vsix, project, browser, tmp_path):
    """Opens the example's DAG file in a new VS Code, on whose PATH xcomlint is."""

    @contextmanager
    def start(setting="", trusted=True, beside=()):
        home = tmp_path / "home"
        files = {"config.yaml": "auth: none\n", "data/User/settings.json": json.dumps(SETTINGS)}
        write(home, files | {"data/Machine/settings.json": json.dumps({"xcomlint.path": setting})})
        command = [os.environ.get("CODE_SERVER", "code-server"), "--config", home / "config.yaml"]
        command += ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
        path = os.pathsep.join([os.path.dirname(program("xcomlint")), os.environ["PATH"]])
        environment = os.environ | {"HOME": str(home), "EXTENSIONS_GALLERY": "{}", "PATH": path}
        environment["VSCODE_CLI"] = "1"  # or it would take PATH from a login shell
        for extension in (vsix, *beside):
            run_checked([*command, "--install-extension", extension], env=environment)
        command += [*OFFLINE, *["--disable-workspace-trust"] * trusted]
        with (
            _serving(command, environment) as address,
            browser.new_context(viewport={"width": 1100, "height": 760}) as context,
        ):
            context.set_default_timeout(PATIENCE_MS)
            context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda each: each.abort())
            page = context.new_page()
            page.goto(f"{address}?folder={project}")
            for name in ("dags", "store_sales.py"):
                page.locator(".explorer-folders-view").get_by_text(name, exact=True).click()
            page.locator(".view-line", has_text="import pandas").wait_for()
            yield page

    expect.set_options(timeout=PATIENCE_MS)
    return start


@contextmanager
def _serving(command, environment):
    with subprocess.Popen(
        [*command, "--bind-addr", "127.0.0.1:0"],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            listening = (
                re.search(r"HTTP server listening on (\S+)", line) for line in server.stdout
            )
            yield next(filter(None, listening))[1]
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def go_to(page, line, column):
    page.keyboard.press("Control+g")
    page.keyboard.type(f"{line}:{column}")
    page.keyboard.press("Enter")


def quick_fix(page, title, picture=None):
    page.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").first.wait_for()
    page.keyboard.press("Control+Period")
    expect(page.locator(".action-widget .monaco-list-row.focused")).to_contain_text(title)
    if picture:
        page.screenshot(path=picture)
    page.keyboard.press("Enter")


def test_a_finding_its_quick_fix_and_a_completion(vscode, project):
    with vscode() as page:
        errors = page.locator(".squiggly-error")
        expect(errors).to_have_count(1)
        page.keyboard.press("Control+Shift+m")
        expect(page.locator(".markers-panel")).to_contain_text("XCM101")
        page.locator(".view-line", has_text="import pandas").click()
        page.keyboard.press("Control+b")
        go_to(page, 24, 45)
        page.keyboard.press("Control+k")
        page.keyboard.press("Control+i")
        expect(page.locator(".monaco-hover", has_text="XCM201")).to_be_visible()
        page.keyboard.press("Escape")

        quick_fix(page, 'Change "exchange_rates" to "exchange_rate"', os.environ.get("PICTURE"))
        expect(errors).to_have_count(0)
        expect(page.locator(".view-line", has_text='task_ids="exchange_rate")')).to_be_visible()

        page.keyboard.press("End")
        page.keyboard.press("Enter")
        page.keyboard.type('regions = ti.xcom_pull(task_ids="', delay=30)
        offered = page.locator(".suggest-widget .monaco-list-row .label-name")
        expect(offered).to_have_text(
            ["read_sales", "list_regions", "exchange_rate", "report", "revenue"]
        )
        page.keyboard.type("list", delay=30)
        expect(offered).to_have_text(["list_regions"])
        page.keyboard.press("Enter")
        expect(page.locator(".view-line", has_text='task_ids="list_regions")')).to_be_visible()


def test_the_storage_fix_makes_its_module(vscode, project):
    write(project, {"xcomlint.toml": 'airflow-version = "3"\nstorage-root = "s3://c@bucket/x"'})
    with vscode(setting=program("xcomlint")) as page:
        warnings = page.locator(".squiggly-warning")
        expect(warnings).to_have_count(1)
        page.locator(".view-line", has_text="import pandas").click()
        go_to(page, 12, 12)
        quick_fix(page, "to storage")
        expect(page.locator(".notification-toast")).to_contain_text("xcom_storage.py")
        expect(warnings).to_have_count(0)
        saved = project / "dags/xcom_storage.py", project / "dags/store_sales.py"
        for _ in range(PATIENCE_MS // 100):
            if all(b"save(" in path.read_bytes() for path in saved):
                break
            page.wait_for_timeout(100)
    run_checked([program("xcomlint"), "check", "--select", "XCM1"], cwd=project)
    assert b"s3://c@bucket/x" in saved[0].read_bytes()


def test_the_selected_environment_comes_before_path(vscode, tmp_path):
    """With a stand-in for Microsoft's Python extension, which only its marketplace offers."""
    script = f'#!/bin/sh\ntouch "$0.ran"\nexec {program("xcomlint")} "$@"\n'
    write(tmp_path, {"env/bin/xcomlint": script})
    (tmp_path / "env/bin/xcomlint").chmod(0o755)
    found = {"executable": {"uri": {"fsPath": str(tmp_path / "env/bin/python")}}}
    manifest = {"publisher": "ms-python", "name": "python", "version": "1.0.0", "main": "main.js"}
    manifest |= {"engines": {"vscode": "^1.91.0"}, "activationEvents": []}
    with zipfile.ZipFile(tmp_path / "python.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(manifest))
        package.writestr("extension/main.js", PYTHON_EXTENSION % json.dumps(found))
    with vscode(beside=[tmp_path / "python.vsix"]) as page:
        expect(page.locator(".squiggly-error")).to_have_count(1)
    assert (tmp_path / "env/bin/xcomlint.ran").exists()


def test_a_missing_program_is_explained(vscode):
    with vscode(setting="~/nowhere/xcomlint") as page:
        toast = page.locator(".notification-toast")
        expect(toast).to_contain_text("home/nowhere/xcomlint was not found")
        expect(toast).to_contain_text('pip install ".[editor]"')


def test_it_stays_off_in_an_untrusted_workspace(vscode):
    with vscode(trusted=False) as page:
        expect(page.locator(".statusbar")).to_contain_text("Restricted Mode")
        page.keyboard.press("Control+Shift+x")
        page.locator(".extensions-viewlet .monaco-editor").click()
        page.keyboard.type("@workspaceUnsupported xcomlint")
        disabled = page.locator(".pane", has_text="Disabled in Restricted Mode")
        expect(disabled).to_contain_text("xcomlint")
        expect(page.locator(".squiggly-error")).to_have_count(0)
