"""What a name says about a file or a setting."""

import pytest

from xcomlint.catalog.load import load_catalog
from xcomlint.interp.payload.names import holds_settings, is_secret_name
from xcomlint.model.names import HOLE

WORDS = load_catalog().words


@pytest.mark.parametrize(
    "path",
    [
        *("/a/app_config_prod.json", "lastRun.txt", "last_processed_id", "/a/model_metrics.csv"),
        *("conf/sales.csv", r"C:\app\config\sales.json", "/a/b.YAML", f"{HOLE}/.env"),
    ],
)
def test_settings(path):
    assert holds_settings(WORDS, path)


@pytest.mark.parametrize(
    "path",
    [
        *("sales_by_state.csv", "salesByState.json", "last_year_sales.csv", "last_year_sales.json"),
        *("state_sales.parquet", "/state/sales.json", "estate.json", "key_accounts.xlsx", HOLE),
    ],
)
def test_data(path):
    assert not holds_settings(WORDS, path)


@pytest.mark.parametrize(
    ("name", "secret"),
    [
        *((name, True) for name in ("DB_PASSWORD", "apiKey", "/shop/db/password", "a-api-key")),
        *((name, False) for name in ("password_file", "nextPageToken", f"token_{HOLE}", "")),
    ],
)
def test_secrets(name, secret):
    assert is_secret_name(WORDS, name) is secret
