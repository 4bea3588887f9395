import pytest


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a document offline. An error, a dialog or a request for another file fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, offline=True)
    context.set_default_timeout(120_000)
    faults = []

    def open_document(text, name="page.html", fragment=""):
        file = tmp_path / name
        file.write_text(text, encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda sent: sent.url.startswith(file.as_uri()) or faults.append(sent.url)
        )
        page.goto(file.as_uri() + fragment)
        if 'id="data"' in text:
            page.wait_for_selector("#panel > *")
        return page

    yield open_document
    context.close()
    assert faults == []


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """Runs `xcomlint graph` in a project that holds the files given by keyword."""
    from click.testing import CliRunner

    from xcomlint.cli.graph import command

    project = tmp_path / "project"
    (project / ".git").mkdir(parents=True)
    monkeypatch.chdir(project)

    def run(*arguments, **modules):
        for name, source in modules.items():
            (project / f"{name}.py").write_text(source, encoding="utf-8")
        return CliRunner().invoke(command, ["--no-cache", *arguments], catch_exceptions=False)

    return run
