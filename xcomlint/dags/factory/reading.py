"""A dag-factory file as values, each of which knows its line."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from xcomlint import limits
from xcomlint.dags.factory.code import imported
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import constant, known_text
from xcomlint.interp.values.kinds import PLAIN, Map, Seq, Str, Value
from xcomlint.model.facts import ProblemKind
from xcomlint.model.names import HOLE
from xcomlint.source.tree import Node, UnusableSourceError
from xcomlint.source.yaml_file import YamlFile

_VARIABLE = re.compile(r"\$(?:[A-Za-z_]\w*|\{\w+\})", re.ASCII)  # filled from the environment
_STANDARD = "tag:yaml.org,2002:"
_CONSTANTS = tuple(_STANDARD + name for name in ("null", "bool", "int", "float"))
_PYTHON_NAME = _STANDARD + "python/name:"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(it: Machine, path: str) -> Value:
    """Raises UnusableSourceError. Nothing is constructed, whatever the tags say."""
    file = YamlFile(path, it.sources.read(path))
    try:
        return _Reader(it, file).document()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        cause = getattr(error, "problem", None) or "it is not YAML"
        place = min(line, len(file.lines)), column
        raise UnusableSourceError(ProblemKind.UNPARSABLE, path, cause, *place) from None


class _Reader:
    """Reads the parser's events, so that a YAML alias is never expanded and costs nothing."""

    def __init__(self, it: Machine, file: YamlFile) -> None:
        self._it = it
        self._file = file
        self._events: Iterator[Any] = yaml.parse("\n".join(file.lines), _LOADER)
        self._scalars: Any = yaml.SafeLoader("")
        self._anchors: dict[str, Value] = {}

    def document(self) -> Value:
        first = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        return next((self._value(event, 0) for event in first), PLAIN)

    def _value(self, event: Any, depth: int) -> Value:
        if depth > limits.YAML_NESTING:
            cause = f"it is nested more than {limits.YAML_NESTING} levels deep"
            raise UnusableSourceError(ProblemKind.OVER_LIMIT, self._file.path, cause)
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor or "", PLAIN)
        node = self._file.node_of(event)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, node)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = self._it.new_list(self._value(each, depth + 1) for each in self._children())
            value = self._joined(items, node) if event.tag == "!join" else items
        else:
            value = self._special(self._mapping(depth + 1), node)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: Any, node: Node) -> Value:
        tag = event.tag or self._scalars.resolve(yaml.ScalarNode, event.value, event.implicit)
        if tag.startswith(_PYTHON_NAME):
            return imported(self._it, tag.removeprefix(_PYTHON_NAME), node)
        if tag in _CONSTANTS:
            try:
                return constant(self._scalars.construct_object(yaml.ScalarNode(tag, event.value)))
            except (ValueError, LookupError):
                return PLAIN
        text = _VARIABLE.sub(HOLE, event.value)
        return Str(text, node) if tag == _STANDARD + "str" and text != HOLE else PLAIN

    def _mapping(self, depth: int) -> Map:
        own, bases = Map({}, self._it.region), []
        for event in self._children():
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            if getattr(event, "value", None) == "<<":
                bases += value.items if type(value) is Seq else [value]
            else:
                name = self._it.text_of(key, None).text
                own.entries[name], own.key_nodes[name] = value, self._file.node_of(event)
        inherited = Map({}, self._it.region)
        for each in (*reversed(bases), own):
            if type(each) is Map:
                inherited.entries |= each.entries
                inherited.key_nodes |= each.key_nodes
        return inherited

    def _special(self, mapping: Map, node: Node) -> Value:
        """The value of a mapping that dag-factory reads as a joined text or as a call."""
        it, entries = self._it, {str(key): value for key, value in mapping.entries.items()}
        if "__join__" in entries:
            return self._joined(entries["__join__"], node)
        if "__type__" not in entries:
            return mapping
        name = known_text(entries.pop("__type__"))
        if name == "builtins.list" and "items" in entries:
            return entries["items"]
        given = entries.pop("__args__", None)
        args = Args(node, given.items if type(given) is Seq else (), entries)
        return it.call(imported(it, name, node), args) if name else PLAIN

    def _joined(self, pieces: Value, node: Node) -> Value:
        if type(pieces) is not Seq:
            return PLAIN
        texts = [self._it.text_of(each, node) for each in pieces.items]
        if sum(len(each.text) for each in texts) > limits.TEXT_LENGTH:
            return Str(HOLE, node)
        origin = next((e.origin for e in texts if self._it.host.is_template(e.text)), node)
        return Str("".join(each.text for each in texts), origin)
