"""What a template does besides pulling: it reads Variables, includes files, and hands on `ti`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from xcomlint.dags.templates.tags import tags_in
from xcomlint.dags.templates.trees import UNKNOWN_NAME, nodes_of, tree_if_valid
from xcomlint.model.api_names import TI_NAMES
from xcomlint.model.names import HOLE

# Tags without one of these have no such use, which spares importing Jinja.
_SIGN = re.compile(r"\b(?:(?:ti|task_instance)\b(?!\.)|var|xcom_push|include|import|extends)\b")


class OtherUses(NamedTuple):
    variables: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()  # HOLE for a name that the template works out
    hands_on_ti: bool = False  # or pushes by itself


@lru_cache(maxsize=1024)
def other_uses(text: str) -> OtherUses:
    tags = "".join(tag[0] for tag in tags_in(text))
    if not _SIGN.search(tags):
        return OtherUses()
    if tree := tree_if_valid(tags.replace(HOLE, UNKNOWN_NAME)):
        return _uses_in(tree)
    # With no tree to go by, it may do whatever it spells.
    signs = set(_SIGN.findall(tags))
    includes = not signs.isdisjoint(("include", "import", "extends"))
    return OtherUses((), (HOLE,) * includes, not signs.isdisjoint((*TI_NAMES, "xcom_push")))


def _uses_in(tree: Any) -> OtherUses:
    from jinja2 import nodes

    members = nodes_of(tree, nodes.Getattr, nodes.Getitem)
    owners = {id(each.node) for each in members}
    names = (each for each in nodes_of(tree, nodes.Name) if each.ctx == "load")
    loads = nodes_of(tree, nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
    files = (name for each in loads for name in getattr(each.template, "items", [each.template]))
    return OtherUses(
        tuple(name for name in _variables(tree, members) if HOLE not in name),
        tuple(map(_text, files)),
        any(each.name in TI_NAMES and id(each) not in owners for each in names)
        or "xcom_push" in map(_member_name, members),
    )


def _variables(tree: Any, members: list[Any]) -> Iterator[str]:
    from jinja2 import nodes

    def is_store(node: Any) -> bool:
        owner = getattr(getattr(node, "node", None), "name", None)
        return owner == "var" and _member_name(node) in ("value", "json")

    taken = {id(each): _member_name(each) for each in members if is_store(each.node)}
    for call in nodes_of(tree, nodes.Call):
        if taken.get(id(call.node)) == "get":
            keys = [*call.args, *(each.value for each in call.kwargs if each.key == "key")]
            taken[id(call.node)] = _text(keys[0]) if keys else HOLE
    return iter(taken.values())


def _member_name(node: Any) -> str:
    """The `b` of `a.b` and of `a['b']`."""
    return _text(getattr(node, "arg", None), getattr(node, "attr", None))


def _text(node: Any, instead: str | None = None) -> str:
    text = getattr(node, "value", instead)
    return text.replace(UNKNOWN_NAME, HOLE) if isinstance(text, str) else HOLE
