"""Throw-away servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from tests.support.programs import run_checked

START_SECONDS = 120


class NotInstalled(Exception):
    pass


class Server(NamedTuple):
    url: sa.URL  # of the administrator, who needs no password

    def execute(self, *statements):
        engine = sa.create_engine(self.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            for statement in statements:
                connection.execute(sa.text(statement))

    def new_database(self, name):
        """Create an empty database and return its URL, in a spelling that Airflow takes."""
        if self.url.get_backend_name() == "postgresql":
            self.execute(f"CREATE DATABASE {name}")
            return str(self.url.set(drivername="postgresql+psycopg2", database=name))
        self.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci")
        return str(self.url.set(drivername="mysql+mysqldb", database=name))


@contextmanager
def postgres_server():
    programs = _find("initdb").parent
    port = free_port()
    with _server_home() as (home, account):
        data = home / "data"
        setup = ["--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync"]
        run_checked([programs / "initdb", *setup, data], **account)
        (data / "pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        command = [programs / "postgres", "-D", data, "-F", "-h", "127.0.0.1", "-p", str(port)]
        url = f"postgresql+psycopg://postgres@127.0.0.1:{port}/postgres"
        with _serving([*command, "-k", ""], url, signal.SIGINT, account) as server:
            yield server


@contextmanager
def mysql_server():
    """MariaDB, which is what Debian ships as its MySQL."""
    install, daemon = _find("mariadb-install-db"), _find("mariadbd")
    _find("mariadb_config")  # Airflow's driver, mysqlclient, is compiled with it
    port = free_port()
    with _server_home() as (home, account):
        common = ["--no-defaults", f"--datadir={home}/data", "--skip-name-resolve"]
        setup = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        run_checked([install, *common, *setup], **account)
        options = [
            "--bind-address=127.0.0.1",
            f"--port={port}",
            f"--socket={home}/socket",
            "--explicit-defaults-for-timestamp",
            "--innodb-flush-log-at-trx-commit=0",
        ]
        url = f"mysql+pymysql://root@127.0.0.1:{port}/mysql"
        with _serving([daemon, *common, *options], url, signal.SIGTERM, account) as server:
            yield server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _find(name):
    # Debian keeps server programs off an ordinary user's PATH.
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise NotInstalled(f"{name} is not installed")
    return Path(found).resolve()


@contextmanager
def _server_home():
    """A folder, and how to run a program as its owner: the servers refuse to run as root."""
    with tempfile.TemporaryDirectory(prefix="database-") as home:
        account = {"cwd": home}
        if os.geteuid() == 0:
            shutil.chown(home, "nobody")
            account["user"] = "nobody"
        yield Path(home), account


@contextmanager
def _serving(command, url, stop_signal, account):
    server = Server(sa.make_url(url))
    with running(command, lambda: _answers(server), stop_signal=stop_signal, **account):
        yield server


@contextmanager
def running(command, is_ready, *, stop_signal=signal.SIGTERM, **options):
    """A program that runs until the block ends. If it does not get ready, its log says why."""
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read()}")
                time.sleep(0.1)
            yield
        finally:
            process.send_signal(stop_signal)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _answers(server):
    try:
        server.execute("SELECT 1")
    except sa.exc.OperationalError:
        return False
    return True
