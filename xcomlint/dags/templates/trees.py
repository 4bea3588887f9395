"""Parsing a template as Airflow does. Tasks that a loop makes repeat the same few texts."""

from functools import cache, lru_cache
from typing import Any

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
