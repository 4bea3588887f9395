"""Settings in airflow.cfg. configparser would read them too, but keeps no positions."""

import re
from collections.abc import Iterator

from xcomlint.model.facts import Setting
from xcomlint.settings.options import line_span, setting

_HEADER = re.compile(r"\s*\[([^]]*)]")
_ENTRY = re.compile(r"(\s*)(\w+)\s*[=:]((?:\s*[^\s#;]\S*)*)")
_MOVED_IN_AIRFLOW_2 = ("core", "base_log_folder")


def read_ini(path: str, lines: list[str]) -> Iterator[Setting]:
    section, settings, from_airflow_1 = "", [], False
    for index, line in enumerate(lines):
        if header := _HEADER.match(line):
            section = header[1].strip()
        elif entry := _ENTRY.match(line):
            indent, option, value = entry.groups()
            span = line_span(path, index, len(indent), entry.end())
            if not value and index + 1 < len(lines) and _continues(lines[index + 1], indent):
                value = lines[index + 1]
            if found := setting(section, option, value, span):
                settings.append(found)
            from_airflow_1 |= (section, option) == _MOVED_IN_AIRFLOW_2
    return (each._replace(from_airflow_1=from_airflow_1) for each in settings)


def _continues(line: str, indent: str) -> bool:
    text = line.lstrip()
    return len(line) - len(text) > len(indent) and not text.startswith(("#", ";"))
