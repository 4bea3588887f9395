"""A YAML file whose scalars are nodes, so that they have spans just as Python's literals do."""

from typing import Any

from astroid import nodes

from xcomlint.source.text import decode_lines
from xcomlint.source.tree import Node


class YamlFile:
    """Stands where a SourceFile does for `span_of` and `text_of_node`."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.lines = decode_lines(data, path)
        self._root = nodes.Module("", file=path)
        self._root.source_file = self

    def node_of(self, event: Any) -> Node:
        """`event` is one of PyYAML's, for the text of `lines`."""
        line, column = self._place(event.start_mark)
        end_line, end_column = self._place(event.end_mark)
        if end_line > line and not end_column:  # a block ends at the start of the next line
            end_line, end_column = end_line - 1, len(self.lines[end_line - 2].encode())
        value = getattr(event, "value", None)
        return nodes.Const(
            value, line, column, self._root, end_lineno=end_line, end_col_offset=end_column
        )

    def _place(self, mark: Any) -> tuple[int, int]:
        index = min(mark.line, len(self.lines) - 1)
        return index + 1, len(self.lines[index][: mark.column].encode())


def call_at(place: Node, keywords: dict[str, Node]) -> Node:
    """A call that stands where `place` does, and whose arguments stand where these nodes do."""
    ends = {"end_lineno": place.end_lineno, "end_col_offset": place.end_col_offset}
    call = nodes.Call(place.lineno, place.col_offset, place.parent, **ends)
    given = []
    for name, value in keywords.items():
        given.append(nodes.Keyword(name, place.lineno, place.col_offset, call, **ends))
        given[-1].postinit(value)
    call.postinit(place, [], given)
    return call
