"""The comment that silences a finding, and where it can stand without changing the file's work."""

import re

from xcomlint.engine.findings.noqa import IN_PYTHON, OUTSIDE_PYTHON, joined_lines
from xcomlint.model.finding import Category, Finding
from xcomlint.model.span import Span
from xcomlint.source.disk import Disk
from xcomlint.source.text import decode_lines

_YAML = (".yml", ".yaml")
_TAG_START = re.compile(r"\{[{%](?!-)")


def noqa_comment(finding: Finding, disk: Disk) -> tuple[Span, str] | None:
    """An empty span, and the text to put there. None if no place is safe."""
    path, number, code = finding.span.path, finding.span.line, finding.code
    data = disk.bytes_of(path)
    lines = decode_lines(data, path)

    def at(line: int, offset: int, text: str) -> tuple[Span, str]:
        return Span(path, line, offset + 1, line, offset + 1), text

    is_python = path.endswith(".py")
    first, last = number, number
    if is_python:
        first, last = next(each for each in joined_lines(lines) if each[0] <= number <= each[1])
    # Only the first comment of a line counts, so the code joins one that is there.
    for line in range(first, last + 1):
        if found := (IN_PYTHON if is_python else OUTSIDE_PYTHON).search(lines[line - 1]):
            return at(line, found.start(1) + len(found[1].rstrip(", \t")), f", {code}")
    text = lines[last - 1]
    if is_python:
        return at(last, len(text), f"  # noqa: {code}")
    if finding.category is Category.SETTING or path.endswith(_YAML):
        indent = text[: len(text) - len(text.lstrip())]
        comment = f"{indent}# noqa: {code}"
        if path.endswith(_YAML) and not _keeps_yaml(lines, number, comment):
            return None
        return at(number, 0, comment + ("\r\n" if b"\r\n" in data else "\n"))
    # In a template, only a comment of Jinja's own leaves the rendered text as it is.
    if tag := _TAG_START.search(text):
        return at(number, tag.start(), f"{{# noqa: {code} #}}")
    return None


def _keeps_yaml(lines: list[str], number: int, comment: str) -> bool:
    """Inside a value of several lines, a comment would be part of the value."""
    import yaml

    def events(text: list[str]) -> list[str]:
        return list(map(repr, yaml.parse("\n".join(text))))

    try:
        return events(lines) == events([*lines[: number - 1], comment, *lines[number - 1 :]])
    except yaml.YAMLError:  # such as a Helm template, where a comment line does no harm
        return True
