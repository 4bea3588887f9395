"""Parsing a template as Airflow does. Tasks that a loop makes repeat the same few texts."""

from functools import cache, lru_cache
from typing import Any

from xcomlint import limits

UNKNOWN_NAME = "_unknown_"  # put in the place of a hole, which Jinja would not parse
DEFAULT_FILTERS = ("default", "d")
DEFINED_TESTS = ("defined", "undefined")


@cache
def _environment() -> Any:
    import jinja2

    return jinja2.Environment(extensions=["jinja2.ext.do"])


@lru_cache(maxsize=1024)
def template_tree(text: str) -> Any:
    """The tree is shared, so it must not be changed."""
    return _environment().parse(text)


def nodes_of(tree: Any, *kinds: type) -> list[Any]:
    """As Jinja's `find_all`, which would walk the tree for each question."""
    return [node for node in _all_nodes(tree) if isinstance(node, kinds)]


@lru_cache(maxsize=1024)
def _all_nodes(tree: Any) -> list[Any]:
    return list(tree.find_all(object))


def tree_if_valid(text: str) -> Any:
    """None for a text that is too long, or is no template."""
    import jinja2

    try:
        return template_tree(text) if len(text) <= limits.TEMPLATE_LENGTH else None
    except (jinja2.TemplateSyntaxError, RecursionError, ValueError):
        return None
