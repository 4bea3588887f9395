"""The addresses and names in a text that is a template, or a piece of one."""

from typing import Any

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.dags.templates.trees import tree_if_valid
from xcomlint.fix.code.addresses import Address
from xcomlint.fix.code.syntax import settings_in, strings_in
from xcomlint.model.names import HOLE, RETURN_KEY
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node
from xcomlint.source.written_calls import WrittenCall

_PLACEHOLDERS = frozenset("{%$")  # of `format`, `%` and string.Template; no id holds one
_EXTENSION_SETTINGS = ("template_ext", "templates_exts")


def address_of(pull: WrittenCall) -> Address:
    tree = (
        tree_if_valid(f"{{{{ pull({pull.arguments}) }}}}") if pull.arguments is not None else None
    )
    call = tree.body[0].nodes[0] if tree else None
    if call is None or type(call).__name__ != "Call" or call.dyn_args or call.dyn_kwargs:
        return Address()
    given = dict(zip(("task_ids", "dag_id", "key"), call.args, strict=False))
    given |= {each.key: each.value for each in call.kwargs}
    ids = getattr(given.get("task_ids"), "items", None) or [given.get("task_ids")]
    return Address(
        tuple(map(_name, ids)),
        _name(given["key"]) if "key" in given else RETURN_KEY,
        _name(given["dag_id"]) if "dag_id" in given else None,
    )


def _name(node: Any) -> str:
    text = getattr(node, "value", None)
    return text if isinstance(text, str) and _PLACEHOLDERS.isdisjoint(text) else HOLE


def names_in_template(text: str) -> set[str]:
    """The variables, attributes and keys that the tags of a template spell."""
    if "{{" not in text and "{%" not in text:
        return set()
    import jinja2

    found = set()
    try:
        for _, kind, token in jinja2.Environment().lex(text.replace(HOLE, "_")):
            if kind in ("name", "string"):
                found.add(token.strip("\"'"))
    except jinja2.TemplateSyntaxError:  # a piece of a template
        pass
    return found


@once_per_node
def template_names(tree: Node) -> set[str]:
    """The endings of the file names from which a Python file may have a template read."""
    declared = (value for name in _EXTENSION_SETTINGS for value in settings_in(tree, name))
    assigned = [
        binding.parent
        for scope in find_all(tree, nodes.ClassDef)
        for binding in scope.locals.get("template_ext", ())
    ]
    own = {each.value for value in (*declared, *assigned) for each in strings_in(value)}
    extensions = (*built_in_words().template_file_endings.patterns, *own)
    texts = [each.value for each in strings_in(tree)]
    named = {_file_name(text) for text in texts if text.endswith(extensions)}
    return named.union(*map(included_names, texts))


def included_names(text: str) -> set[str]:
    """The endings of the file names that a template includes or imports."""
    if "{%" not in text or not any(word in text for word in ("include", "import", "extends")):
        return set()
    return {_file_name(name) for name in names_in_template(text) if "." in name}


def _file_name(path: str) -> str:
    """The end of a path, from its last folder or placeholder."""
    start = len(path)
    while start and (path[start - 1].isalnum() or path[start - 1] in "_.-"):
        start -= 1
    return path[start:]
