import json
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from tests.support.environments import AIRFLOW_3, airflow_environment
from tests.support.runner import migrate

COLUMNS = ("order_id", "ordered_at", "city", "zip", "quantity", "amount")
CITIES = ("Zürich", "Oslo", "São Paulo", "Boston")
ROWS = [
    (n, f"2024-01-{n % 28 + 1:02}T10:00:00", CITIES[n % 4], f"{n * 7:05}", n % 9, n / 4)
    for n in range(1, 201)
]


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The environment variables that lead the cases to their data."""
    data = tmp_path_factory.mktemp("data")
    lines = [",".join(map(str, row)) for row in (COLUMNS, *ROWS)]
    (data / "orders.csv").write_bytes("\n".join(lines).encode())
    (data / "access.txt").write_bytes("\r\n".join(lines).encode())
    (data / "orders.json").write_text(
        json.dumps([dict(zip(COLUMNS, r, strict=True)) for r in ROWS])
    )
    with closing(sqlite3.connect(data / "shop.db")) as database, database:
        database.execute(f"CREATE TABLE orders {COLUMNS}")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)", ROWS)
    handler = partial(SimpleHTTPRequestHandler, directory=data)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"CASE_DATA": str(data), "CASE_URL": f"http://127.0.0.1:{server.server_port}"}
        server.shutdown()


@pytest.fixture(scope="session")
def new_postgres(postgres):
    """Gives the URL of one more empty database that Airflow 3 has migrated."""
    migrated, numbers = postgres.new_database("migrated_for_fix"), count()
    migrate(airflow_environment(AIRFLOW_3), migrated)

    def copy():
        number = next(numbers)
        postgres.execute(f"CREATE DATABASE migrated_for_fix{number} TEMPLATE migrated_for_fix")
        return f"{migrated}{number}"

    return copy
