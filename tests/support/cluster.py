"""Airflow 3 as it is deployed: an API server, a scheduler, and a process for each task."""

import json
import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.programs import run_checked
from tests.support.runner import environment
from tests.support.servers import free_port, is_listening, running

RUN_SECONDS = 300


class Cluster:
    def __init__(self, url):
        self._url = url
        self._headers = {"Content-Type": "application/json"}
        self._headers["Authorization"] = f"Bearer {self._ask('/auth/token')['access_token']}"

    def trigger(self, dag_id, run_id):
        self._ask(f"/api/v2/dags/{dag_id}/dagRuns", {"dag_run_id": run_id, "logical_date": None})

    def clear(self, dag_id, run_id, task_ids):
        chosen = {"dag_run_id": run_id, "task_ids": task_ids, "only_failed": False}
        self._ask(f"/api/v2/dags/{dag_id}/clearTaskInstances", {**chosen, "dry_run": False})

    def wait(self, dag_id, run_id):
        """The run's last state."""
        deadline = time.monotonic() + RUN_SECONDS
        while time.monotonic() < deadline:
            state = self._ask(f"/api/v2/dags/{dag_id}/dagRuns/{run_id}")["state"]
            if state in ("success", "failed"):
                break
            time.sleep(0.5)
        return state

    def _ask(self, path, body=None):
        request = Request(self._url + path, body and json.dumps(body).encode(), self._headers)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)


@contextmanager
def running_cluster(airflow, home, database, env):
    """Runs the DAGs in `home/dags`, whose tasks and edges must not change meanwhile."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    settings = {
        "AIRFLOW__API__BASE_URL": url,
        "AIRFLOW__API_AUTH__JWT_SECRET": "made up for this test, and as long as SHA-512 wants it"
        * 2,
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
        "AIRFLOW__SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": "0.3",
    }
    options = {"env": environment(airflow, home, database) | settings | env, "cwd": home}
    command = [airflow.python, "-m", "airflow"]
    run_checked([*command, "dags", "reserialize"], **options)
    server = [*command, "api-server", "--host", "127.0.0.1", "--port", str(port)]
    with (
        running(server, lambda: is_listening(port), **options),
        running([*command, "scheduler", "--skip-serve-logs"], lambda: True, **options),
    ):
        yield Cluster(url)
