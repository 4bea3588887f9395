"""The seam to astroid: trees are built without its importer, so nothing outside is opened."""

import ast
import sys
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import astroid

from xcomlint import limits
from xcomlint.model.facts import Problem, ProblemKind
from xcomlint.model.span import Span
from xcomlint.source.newer_syntax import python_that_may_parse
from xcomlint.source.rebuilder import Rebuilder
from xcomlint.source.text import character_column, decode_lines

Node: TypeAlias = Any
T = TypeVar("T")


class UnusableSourceError(Exception):
    def __init__(self, kind: ProblemKind, path: str, cause: str, line: int = 1, column: int = 1):
        super().__init__(cause)
        self.problem = Problem(kind, Span(path, line, column, line, column + 1), cause)


class SourceFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        try:
            with warnings.catch_warnings(action="ignore"):
                parsed = ast.parse(data)
            if data.count(b">>") + data.count(b"+") > limits.NESTING:
                _check_depth(parsed)
            rebuilder = Rebuilder()
            self.tree = rebuilder.visit_module(parsed, "", path, False)
        except (RecursionError, MemoryError):
            cause = f"its syntax is nested more than {limits.NESTING:,} levels deep"
            raise UnusableSourceError(ProblemKind.OVER_LIMIT, path, cause) from None
        except SyntaxError as error:
            place = max(error.lineno or 1, 1), max(error.offset or 1, 1)
            unusable = UnusableSourceError(ProblemKind.UNPARSABLE, path, error.msg, *place)
            running = "{}.{}".format(*sys.version_info)
            newer = python_that_may_parse(error)
            unusable.problem = unusable.problem._replace(python=running, newer_python=newer)
            raise unusable from None
        except ValueError as error:
            raise UnusableSourceError(ProblemKind.UNPARSABLE, path, str(error)) from None
        self.tree.source_file = self
        self.imports = rebuilder.imports  # the statements, wherever they stand
        self.aliases = {alias for each in self.imports for _, alias in each.names if alias}

    @cached_property
    def lines(self) -> list[str]:
        return decode_lines(self.data, self.path)


def _check_depth(tree: ast.AST) -> None:
    level = [tree]
    for _ in range(limits.NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise RecursionError


def file_of(node: Node) -> SourceFile:
    while node.parent is not None:
        node = node.parent
    return node.source_file  # type: ignore[no-any-return]


def once_per_node(compute: Callable[[Node], T]) -> Callable[[Node], T]:
    """Keep a function's result on the node, so that it lives as long as the tree does."""
    key = f"{compute.__module__}.{compute.__name__}"

    def remembered(node: Node) -> T:
        if key not in node.__dict__:
            node.__dict__[key] = compute(node)
        return node.__dict__[key]  # type: ignore[no-any-return]

    return remembered


@once_per_node
def span_of(node: Node) -> Span:
    """A decorated `def` starts on the line of its first decorator."""
    file, first, last = file_of(node), node.lineno, node.end_lineno
    start = character_column(file.lines[first - 1], node.col_offset)
    end = character_column(file.lines[last - 1], node.end_col_offset)
    return Span(file.path, first, start, last, end)


def text_of_node(node: Node) -> str:
    span = span_of(node)
    lines = file_of(node).lines[span.line - 1 : span.end_line]
    lines[-1] = lines[-1][: span.end_column - 1]
    return "\n".join(lines)[span.column - 1 :]


def keyword_nodes(call: Node) -> dict[object, Node]:
    """The expression given for each keyword of a call; none for any other node."""
    return (
        {each.arg: each.value for each in call.keywords} if type(call) is astroid.nodes.Call else {}
    )
