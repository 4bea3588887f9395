"""Reading the repository's own data files: lists in YAML or JSON, and SQL."""

import json
import tomllib
from collections.abc import Callable
from functools import lru_cache

from xcomlint import limits
from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.payload.library import apply_rule
from xcomlint.interp.payload.names import holds_settings
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib.paths import PATH_FUNCTIONS, locate
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import constant, known_text
from xcomlint.interp.values.kinds import PLAIN, External, Items, Map, Str, Value
from xcomlint.source.tree import Node


class _RepositoryFile(Special):
    constant = True

    def __init__(self, content: str) -> None:
        self.content = content

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name == "read":
            return Str(self.content, args.node)
        return it.collect(self.iterate(it, args.node)) if name == "readlines" else PLAIN

    def iterate(self, it: Machine, node: Node) -> Items:
        lines = it.call_method(Str(self.content), "splitlines", Args(node, [constant(True)]))
        return it.iterate(lines, node)

    def handed_to(self, it: Machine, callee: str, node: Node) -> Value:
        return self if callee.startswith("builtins.") else Str(self.content, node)


def _open(it: Machine, args: Args) -> Value | None:
    path = it.text_of(args.get(0, "file") or PLAIN, args.node).text
    mode = known_text(args.get(1, "mode") or Str("r"))
    # A data file that a task reads is only a sample of what it will meet.
    words = it.catalog.words
    wanted = path in words.readable_extensions and (not it.in_task or holds_settings(words, path))
    found = locate(it, path) if wanted and mode in ("r", "rt", "rb") else None
    content = it.text_of_file(found) if found else None
    if content is not None:
        return _RepositoryFile(content)
    rule = it.catalog.function("builtins.open")
    is_binary = mode and "b" in mode
    return (
        apply_rule(it, rule._replace(returns="stream"), None, args) if rule and is_binary else None
    )


def _load_yaml(text: str) -> object:
    import yaml

    if len(text) > limits.YAML_LENGTH:
        raise ValueError("too long")
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _parser(parse: Callable[[str], object]) -> Implementation:
    parse = lru_cache(maxsize=256)(parse)

    def run(it: Machine, args: Args) -> Value | None:
        if (text := known_text(args.get(0, "stream", "fp", "s"))) is None:
            return None
        if not _parses_as_usual(args):
            return PLAIN
        try:
            return _value_of(it, parse(text), args.node, [limits.COLLECTION_ITEMS * 5])
        except (ValueError, RecursionError):
            it.possible_errors += 1
            return PLAIN

    return run


def _parses_as_usual(args: Args) -> bool:
    """A hook may change any value, and YAML's `BaseLoader` leaves each as text."""
    loader = args.get(1, "Loader")
    keeps_text = type(loader) is External and loader.name.endswith("BaseLoader")
    return not keeps_text and args.get(None, "object_hook", "cls") is None


def _value_of(it: Machine, parsed: object, node: Node, budget: list[int]) -> Value:
    budget[0] -= 1
    if budget[0] < 0:  # YAML aliases let a small file describe an enormous value
        raise ValueError("too many values")
    it.step(node, budget[0] % 10 == 0)
    if isinstance(parsed, dict):
        return Map(
            {key: _value_of(it, each, node, budget) for key, each in parsed.items()}, it.region
        )
    if isinstance(parsed, list):
        return it.new_list([_value_of(it, each, node, budget) for each in parsed])
    if isinstance(parsed, str):
        return Str(parsed, node)
    return constant(parsed) if parsed is None or isinstance(parsed, (int, float)) else PLAIN


FILE_FUNCTIONS: dict[str, Implementation] = {
    **PATH_FUNCTIONS,
    "builtins.open": _open,
    "io.open": _open,
    **dict.fromkeys(("json.load", "json.loads"), _parser(json.loads)),
    **dict.fromkeys(("tomllib.load", "tomllib.loads"), _parser(tomllib.loads)),
    **dict.fromkeys(("yaml.safe_load", "yaml.load", "yaml.full_load"), _parser(_load_yaml)),
}
