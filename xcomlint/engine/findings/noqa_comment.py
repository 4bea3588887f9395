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
    is_yaml, indent = path.endswith(_YAML), text[: len(text) - len(text.lstrip())]
    above, comment, below = lines[: number - 1], f"{indent}# noqa: {code}", lines[number:]
    # Inside a YAML value of several lines, a comment line would be part of the value.
    if is_yaml:
        line_fits = _yaml_parts([*above, comment, text, *below]) == _yaml_parts(lines)
    else:
        line_fits = finding.category is Category.SETTING
    if line_fits:
        return at(number, 0, comment + ("\r\n" if b"\r\n" in data else "\n"))
    # In a template, only a comment of Jinja's own leaves the rendered text as it is.
    if finding.category is Category.SETTING or not (tag := _TAG_START.search(text)):
        return None
    comment = f"{{# noqa: {code} #}}"
    marked = [*above, text[: tag.start()] + comment + text[tag.start() :], *below]
    if is_yaml and len(_yaml_parts(marked)) != len(_yaml_parts(lines)):
        return None
    return at(number, tag.start(), comment)


def _yaml_parts(lines: list[str]) -> list[str]:
    """Nothing if it is not YAML, as a Helm template is not."""
    import yaml

    try:
        return list(map(repr, yaml.parse("\n".join(lines))))
    except yaml.YAMLError:
        return []
