"""Settings in Compose files, Helm values and Kubernetes manifests. Nothing is constructed."""

from collections.abc import Iterator

import yaml

from xcomlint.model.facts import Problem, ProblemKind, Setting
from xcomlint.model.span import Span
from xcomlint.settings.ini import read_ini
from xcomlint.settings.names import Syntax, syntax_of
from xcomlint.settings.options import MENTION, SECTIONS, line_span, named_setting, setting
from xcomlint.settings.shell import read_shell


def yaml_problem(path: str, lines: list[str]) -> Problem | None:
    """Where the file is not YAML. The parser's words and the line stay out: both may be secret."""
    text = "\n".join(lines)
    try:
        list(yaml.parse(text, Loader=yaml.SafeLoader))
    except yaml.YAMLError as error:
        if "{{" in text or "{%" in text:
            return None
        mark = getattr(error, "problem_mark", None)
        line, column = (mark.line, mark.column) if mark else (0, 0)
        span = line_span(path, line, column, column)
        return Problem(ProblemKind.UNPARSABLE, span, "it is not valid YAML at this place")
    return None


def read_yaml(path: str, lines: list[str]) -> Iterator[Setting]:
    try:
        documents = list(yaml.compose_all("\n".join(lines), Loader=yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError):  # a Helm template is YAML only once it is rendered
        return
    pending = [("", document) for document in documents]
    seen: set[int] = set()  # aliases share nodes, and may form cycles
    while pending:
        key, node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            yield from filter(None, _from_mapping(path, key, node))
            pending += [(_text(name) or "", value) for name, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(key, item) for item in node.value]
        elif isinstance(node, yaml.ScalarNode) and MENTION.search(node.value):
            yield from _from_scalar(path, lines, key, node)


def _from_mapping(path: str, parent: str, node: yaml.MappingNode) -> Iterator[Setting | None]:
    entries = {name.value: (name, value) for name, value in node.value if _text(name)}
    for key, (name, value) in entries.items():
        span = _span(path, name, value)
        yield named_setting(key, _text(value), span)
        if parent.lower() in SECTIONS.values():
            yield setting(parent, key, _text(value), span)
    if "name" in entries and "value" in entries:  # a Kubernetes `env` item
        name, value = entries["name"][1], entries["value"][1]
        yield named_setting(_text(name) or "", _text(value), _span(path, name, name))


def _from_scalar(path: str, lines: list[str], key: str, node: yaml.ScalarNode) -> Iterator[Setting]:
    start, end = node.start_mark, node.end_mark
    if node.style in ("|", ">"):  # a script or another file, in a block
        block = [""] * (start.line + 1) + lines[start.line + 1 : end.line + bool(end.column)]
        if syntax_of(key) is Syntax.INI:
            yield from read_ini(path, block)
        else:
            yield from (read_yaml if key.startswith("extraEnv") else read_shell)(path, block)
    elif start.line == end.line:
        text = lines[start.line][start.column : end.column]
        if node.style and text[0] == node.style:
            text = " " + text[1:-1]
        yield from read_shell(path, [""] * start.line + [" " * start.column + text])


def _text(node: yaml.Node) -> str | None:
    """A scalar's text. Null is unknown: Compose then takes the value from its own environment."""
    is_text = isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null")
    return str(node.value) if is_text else None


def _span(path: str, name: yaml.Node, value: yaml.Node) -> Span:
    """Never more than one line: comments and neighbours may be secret."""
    start = name.start_mark
    ends = [each.end_mark.column for each in (name, value) if each.end_mark.line == start.line]
    return line_span(path, start.line, start.column, max(ends, default=start.column))
