"""The literals in which a push or pull spells its task ids and its key."""

import re

from astroid import nodes

from xcomlint.dags.templates.tags import tags_in
from xcomlint.model.dag import Pull
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.span import Literal, Span
from xcomlint.source.literals import literals_in
from xcomlint.source.queries import argument
from xcomlint.source.tree import Node
from xcomlint.source.written_calls import span_within, written_pulls


def with_literals(pull: Pull, node: Node) -> Pull:
    """`node` is the call that pulls, or the subscript of a task's result."""
    ids = argument(node, "task_ids", 0) or argument(node, "task_id")
    key = node.slice if type(node) is nodes.Subscript else argument(node, "key", 2)
    return pull._replace(
        id_literals=literals_in(ids, pull.task_ids or ()), key_literals=literals_in(key, [pull.key])
    )


def pushed_key_literals(node: Node, key: str) -> tuple[Literal, ...]:
    """`node` is the call that pushes, or the return of a dict whose keys are pushed."""
    value = node.value if type(node) is nodes.Return else node
    if type(value) is nodes.Dict:
        return tuple(each for name, _ in value.items for each in literals_in(name, [key]))
    return literals_in(argument(node, "key", 0), [key])


class TemplateText:
    """A template as it is written, in a file of its own or as the source of a Python string."""

    def __init__(self, span: Span, text: str) -> None:
        self._span = span
        self._text = text
        self._calls = list(written_pulls(text))

    def with_literals(self, pull: Pull) -> Pull:
        """With the literals of each call that stands in the pull's span and can be this pull."""
        found: dict[str, list[Literal]] = {"task_ids": [], "key": []}
        for call in self._calls:
            ids, keys = call.texts("task_ids"), call.texts("key") or [RETURN_KEY]
            line = span_within(self._span, self._text, call.start, 0).line
            within = pull.span.line <= line <= pull.span.end_line
            if within and keys == [pull.key] and set(ids) <= set(pull.task_ids or ()):
                for parameter, text, start in call.strings:
                    span = span_within(self._span, self._text, start, len(text))
                    found.get(parameter, []).append(Literal(span, text))
        return pull._replace(id_literals=tuple(found["task_ids"]), key_literals=tuple(found["key"]))

    def field_literal(self, name: str | None) -> Literal | None:
        """Where a tag first takes a field of this name, as `.name` or `['name']`."""
        spelling = rf"""(?:\.|\[\s*\\?['"])({re.escape(name or "")})(?![\w(])"""
        tags = tags_in(self._text) if name else ()
        matches = (re.compile(spelling).search(self._text, *tag.span()) for tag in tags)
        found = next(filter(None, matches), None)
        if name is None or found is None:
            return None
        return Literal(span_within(self._span, self._text, found.start(1), len(name)), name)
