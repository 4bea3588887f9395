import os
import shutil

import pytest

from tests.support.environments import AIRFLOW_2, AIRFLOW_3, airflow_environment

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def installed():
    """Finds a program on PATH. Without it a test is skipped, except in CI."""

    def find(*names):
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")
        return path

    return find


@pytest.fixture(scope="module")
def browser(installed):
    from playwright.sync_api import sync_playwright

    path = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session", params=[AIRFLOW_2, AIRFLOW_3])
def airflow(request):
    """Runs a test on the current release of Airflow 2 and of Airflow 3."""
    return airflow_environment(request.param)


@pytest.fixture(scope="session")
def postgres():
    yield from _serve("postgres_server")


@pytest.fixture(scope="session")
def mysql():
    yield from _serve("mysql_server")


def _serve(name):
    from tests.support import servers  # SQLAlchemy is slow to import

    try:
        with getattr(servers, name)() as server:
            yield server
    except servers.NotInstalled as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
