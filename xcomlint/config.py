"""A project's settings: `xcomlint.toml`, or `[tool.xcomlint]` in `pyproject.toml`."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from xcomlint.model.finding import Severity
from xcomlint.model.spelling import did_you_mean

OWN_FILES = ("xcomlint.toml", ".xcomlint.toml")
FILES = (*OWN_FILES, "pyproject.toml")
"""In order of precedence."""

OBJECT_STORAGE = "object-storage"

# A pyproject.toml that lacks this is not parsed, so its faults are left to the tools that use it.
_OUR_TABLE = re.compile(rb"""(?i)tool["' ]*\.[ "']*xcomlint|xcomlint["' ]*(?:=(?!=)|\.)""")


class ConfigError(Exception):
    """Holds a message that is ready to print."""


class Config(NamedTuple):
    """Paths are absolute; patterns are in gitignore syntax, relative to `root`."""

    root: str
    select: tuple[str, ...] = ("XCM",)
    ignore: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    exclude: tuple[str, ...] = ()
    fail_on: Severity = Severity.WARNING
    airflow_version: tuple[int, ...] | None = None
    import_roots: tuple[str, ...] = ()
    dags_folder: str | None = None
    storage_root: str | None = None
    baseline: str | None = None
    max_items: int = 100
    xcom_backend: str = "database"
    catalog: tuple[str, ...] = ()

    def enables(self, code: str) -> bool:
        """The longer prefix decides; `ignore` wins a tie."""
        return _longest(self.select, code) > _longest(self.ignore, code)


def _longest(prefixes: Iterable[str], code: str) -> int:
    return max((len(prefix) for prefix in prefixes if code.startswith(prefix)), default=0)


def read_table(path: str, data: bytes) -> dict[str, Any] | None:
    """Our part of one of `FILES`, or None when it has none."""
    own = os.path.basename(path) in OWN_FILES
    if not own and not _OUR_TABLE.search(data):
        return None
    import tomllib

    try:
        document = _normal_keys(tomllib.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from None
    if own and document.keys() == {"xcomlint"}:
        document = {"tool": document}
    tool = document.get("tool")
    table = _normal_keys(tool).get("xcomlint") if isinstance(tool, dict) else None
    if own and document.keys() != {"tool"}:
        return document
    if table is not None and not isinstance(table, dict):
        raise ConfigError(f"{path}: `tool.xcomlint` must be a table")
    return None if table is None else _normal_keys(table)


def _normal_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", "-"): value for key, value in table.items()}


def build_config(path: str, table: Mapping[str, Any]) -> Config:
    """Check the table of the file at `path`, whose folder is the root."""
    root = os.path.dirname(path)

    def located(value: object) -> str:
        return os.path.normpath(os.path.join(root, _text(value)))

    readers: dict[str, Callable[[Any], object]] = {
        "select": parse_codes,
        "ignore": parse_codes,
        "per-file-ignores": _codes_by_pattern,
        "exclude": lambda value: tuple(map(_pattern, _texts(value))),
        "fail-on": lambda value: Severity(_choice(value, list(Severity))),
        "airflow-version": parse_airflow_version,
        "import-roots": lambda value: tuple(map(located, _texts(value))),
        "dags-folder": located,
        "storage-root": _text,
        "baseline": located,
        "max-items": _whole_number,
        "xcom-backend": lambda value: _choice(value, ["database", OBJECT_STORAGE]),
        "catalog": lambda value: tuple(map(located, _texts(value))),
    }
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in readers:
            raise ConfigError(f"{path}: unknown key `{key}`; {did_you_mean(key, readers)}")
        try:
            values[key.replace("-", "_")] = readers[key](value)
        except ValueError as error:
            raise ConfigError(f"{path}: `{key}`: {error}") from None
    return Config(root, **values)


def parse_codes(value: object) -> tuple[str, ...]:
    """Code prefixes, from a list or from text with commas."""
    codes = " ".join(_texts(value)).replace(",", " ").upper().split()
    return tuple("XCM" if code == "ALL" else code for code in codes)


def parse_airflow_version(value: object) -> tuple[int, ...]:
    if isinstance(value, float) and value % 1:
        raise ValueError('put the version in quotes, as in "2.10": TOML reads 2.10 as 2.1')
    match = re.fullmatch(r"v?([123](?:\.[0-9]{1,3}){0,2})(?:\.[x*]|(?:a|b|rc)\d+)?", str(value))
    if not match:
        raise ValueError(f'`{value}` is not an Airflow version such as "2.10" or "3"')
    return tuple(map(int, match[1].split(".")))


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected some text, not {value!r}")
    return value.strip()


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _pattern(text: str) -> str:
    """In gitignore syntax, `./dags` would match nothing."""
    return text[1:] if text.startswith("./") else text


def _choice(value: object, choices: list[str]) -> str:
    choice = _text(value).lower().replace("_", "-")
    if choice not in choices:
        raise ValueError(
            f"`{value}` is not {' or '.join(choices)}; {did_you_mean(choice, choices)}"
        )
    return choice


def _whole_number(value: object) -> int:
    if not str(value).strip().isdecimal():
        raise ValueError(f"expected a whole number such as 100, not {value!r}")
    return int(str(value))


def _codes_by_pattern(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(value, dict):
        raise ValueError('expected a table such as { "dags/old/*" = ["XCM1"] }')
    return tuple((_pattern(pattern), parse_codes(codes)) for pattern, codes in value.items())
