"""The Airflow options that matter to us, and the ways their names and values are spelled."""

import re

from xcomlint.model.facts import Setting
from xcomlint.model.span import Span

IGNORE_SYNTAX = "dag_ignore_file_syntax"
SECTIONS = {
    IGNORE_SYNTAX: "core",
    "xcom_backend": "core",
    "enable_xcom_pickling": "core",
    "max_map_length": "core",
    "xcom_objectstorage_threshold": "common.io",
    "xcom_objectstorage_path": "common.io",
    "xcom_objectstorage_compression": "common.io",
}
OPTION = "|".join(SECTIONS)
MENTION = re.compile(OPTION, re.IGNORECASE)

# AIRFLOW__CORE__X, core.x (MWAA), core-x (Cloud Composer), config.core.x (`helm --set`)
_NAME = re.compile(rf"(?:airflow__([\w.]+)__|(?:config\.)?(core|common\.io)[.-])({OPTION})")
# Filled in by a shell, a template engine, configparser or the reader of an example file
_PLACEHOLDER = re.compile(r"[$`{<]|%\(")


def named_setting(name: str, value: str | None, span: Span) -> Setting | None:
    """The setting for a name that holds both section and option."""
    match = _NAME.fullmatch(name.strip().lower())
    if not match:
        return None
    return setting((match[1] or match[2]).replace("_", "."), match[3], value, span)


def setting(section: str, option: str, value: str | None, span: Span) -> Setting | None:
    """No other option is kept, since any of them may be a secret."""
    if option.lower() not in SECTIONS:
        return None
    known = None if value is None or _PLACEHOLDER.search(value) else value.strip().strip("'\"")
    return Setting(section.lower(), option.lower(), known, span)


def line_span(path: str, index: int, start: int, end: int) -> Span:
    """The span for offsets that count from 0."""
    return Span(path, index + 1, start + 1, index + 1, end + 1)
