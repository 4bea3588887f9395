"""Read the XCom settings of one deployment file."""

import os
import re
from collections.abc import Iterator

from xcomlint.model.facts import FileFacts, Problem, ProblemKind, Setting
from xcomlint.model.span import Span
from xcomlint.settings.ini import read_ini
from xcomlint.settings.names import Syntax, is_for_tests, syntax_of
from xcomlint.settings.options import IGNORE_SYNTAX, SECTIONS
from xcomlint.settings.shell import read_shell
from xcomlint.settings.unreadable import unreadable_settings
from xcomlint.source.disk import Disk, Question, TooLargeError
from xcomlint.source.text import decode_lines

_WORTH_READING = [option.encode() for option in SECTIONS if option != IGNORE_SYNTAX]
_STEMS = {b"xcom" if b"xcom" in option else option for option in _WORTH_READING}  # fewer to seek
_EXAMPLE = re.compile(r"example|sample|template|\.dist$", re.IGNORECASE)


def read_settings(path: str, disk: Disk, root: str | None = None) -> FileFacts:
    syntax = syntax_of(path)
    key = Question.CONTENT + path
    facts = FileFacts(path, files=(path,), inputs={key: disk.fingerprint(key)})
    try:
        data = disk.read(path)
    except OSError as error:
        if syntax is not Syntax.INI:  # only airflow.cfg is sure to be Airflow's
            return facts
        large = isinstance(error, TooLargeError)
        kind = ProblemKind.OVER_LIMIT if large else ProblemKind.UNPARSABLE
        problem = Problem(kind, Span(path, 1, 1, 1, 1), error.strerror or str(error))
        return facts._replace(problems=(problem,))
    lowered = data.lower()
    if not all(any(word in lowered for word in words) for words in (_STEMS, _WORTH_READING)):
        return facts
    lines = decode_lines(data, path)
    settings = [each for each in settings_in(path, lines) if each.option != IGNORE_SYNTAX]
    if syntax is Syntax.YAML and not settings:
        from xcomlint.settings.yaml_files import yaml_problem

        if invalid := yaml_problem(path, lines):
            facts = facts._replace(problems=(invalid,))
    if _EXAMPLE.search(os.path.basename(path)):  # its blanks are there to be filled in
        settings = [each._replace(value=each.value or None) for each in settings]
    settings += list(unreadable_settings(path, lines, settings))
    if is_for_tests(os.path.relpath(path, root) if root else os.path.basename(path)):
        settings = [each._replace(for_tests=True) for each in settings]
    return facts._replace(settings=tuple(sorted(settings, key=lambda each: each.span)))


def settings_in(path: str, lines: list[str]) -> Iterator[Setting]:
    syntax = syntax_of(path)
    if syntax is Syntax.YAML:
        from xcomlint.settings.yaml_files import read_yaml  # slow to import

        return read_yaml(path, lines)
    return (read_ini if syntax is Syntax.INI else read_shell)(path, lines)
