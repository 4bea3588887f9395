"""Templates that hold a pull and cannot give its value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from xcomlint import limits
from xcomlint.catalog.interfaces import interfaces
from xcomlint.dags.faults.template_names import Vocabulary, vocabulary_of
from xcomlint.dags.faults.xcom_calls import is_xcom_method
from xcomlint.dags.templates.trees import (
    DEFAULT_FILTERS,
    DEFINED_TESTS,
    UNKNOWN_NAME,
    nodes_of,
    template_tree,
)
from xcomlint.dags.world import World
from xcomlint.interp.values.kinds import Str
from xcomlint.model.api_names import TI_NAMES
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE
from xcomlint.model.span import Span
from xcomlint.model.spelling import nearest_identifier
from xcomlint.source.tree import Node, span_of

if TYPE_CHECKING:
    from jinja2 import nodes

_GUARDS = DEFAULT_FILTERS + DEFINED_TESTS
_STRAY_FILTER = re.compile(r"\s*\|\s*(\w+)(\(?)")
_ENDS_TEXT = re.compile(r"""(\s*\|\s*\w+)*["']?\s*""")
_STRAY_SUBSCRIPT = re.compile(r"""(\[(\d+|'\w+'|"\w+")\])+""")


class _Fault(NamedTuple):
    kind: MisuseKind
    line: int
    detail: str
    instead: str = ""


def check_string(world: World, template: Str, node: Node, field: str) -> None:
    """`node` is where it is given, for a string whose own literal is not known."""
    check_template(world, template.text, lambda _: span_of(template.origin or node), field)


def check_template(
    world: World, text: str, place: Callable[[int], Span], field: str, *, included: bool = False
) -> None:
    """Report the first fault of a template that is rendered. `place` locates one of its lines."""
    task = world.task
    if task is None or "xcom_" not in text or "{" not in text or len(text) > limits.TEMPLATE_LENGTH:
        return
    vocabulary = vocabulary_of(world, task, field)
    if vocabulary and included:  # it sees the names of the template that includes it
        vocabulary = vocabulary._replace(names=None)
    if vocabulary and (fault := _first_fault(world, text, vocabulary)):
        world.misuse(fault.kind, place(fault.line), fault.detail, task, instead=fault.instead)


def _first_fault(world: World, text: str, vocabulary: Vocabulary) -> _Fault | None:
    import jinja2

    try:
        tree = template_tree(text.replace(HOLE, UNKNOWN_NAME))
        if not _pulls(tree):
            return None
        return next(_name_faults(world, tree, vocabulary), None) or _stray_syntax(world, tree)
    except jinja2.TemplateSyntaxError as error:
        reason = (error.message or "").partition(". ")[0].rstrip(".")
        if "xcom_pull" not in text or (HOLE in text and _may_parse(text, reason)):
            return None
        return _Fault(MisuseKind.TEMPLATE_SYNTAX, error.lineno, reason.replace(UNKNOWN_NAME, "..."))
    except (RecursionError, ValueError):
        return None


def _may_parse(text: str, reason: str) -> bool:
    """Whether the unknown parts may hold what is missing: a tag, a bracket or nothing at all."""
    import jinja2

    if any(word in reason.lower() for word in ("end of template", "unknown tag", UNKNOWN_NAME)):
        return True
    for filling in ("", "'x'"):
        try:
            template_tree(text.replace(HOLE, filling))
        except jinja2.TemplateSyntaxError:
            continue
        return True
    return False


def _pulls(root: nodes.Node) -> bool:
    from jinja2 import nodes

    calls = [root] if isinstance(root, nodes.Call) else []
    called = (each.node for each in (*calls, *nodes_of(root, nodes.Call)))
    names = (getattr(each, "attr", None) or getattr(each, "name", "") for each in called)
    return any(name.startswith("xcom_") for name in names)


def _name_faults(world: World, tree: nodes.Template, vocabulary: Vocabulary) -> Iterator[_Fault]:
    from jinja2 import nodes

    own = _bound_or_guarded(tree)
    names, filters = vocabulary
    for node in _evaluated(tree):
        fault = None
        if isinstance(node, nodes.Name) and names is not None:
            is_defined = node.name in names or node.name in own or UNKNOWN_NAME in node.name
            fault = None if is_defined else _undefined(world, node, names)
        elif isinstance(node, nodes.Filter) and filters is not None:
            fault = _unknown_filter(node, filters)
        elif isinstance(node, nodes.Call) and names is not None and "macros" not in own:
            fault = _unknown_macro(world, node.node)
        elif isinstance(node, nodes.Getattr) and is_xcom_method("ti", node.attr):
            fault = _misspelt_pull(world, node, own | (names or set()))
        elif isinstance(node, nodes.Getitem) and getattr(node.arg, "items", None) == []:
            instead = "put a key or a position between the brackets, or leave them out"
            fault = _failure(node, "its subscript `[]` is empty", instead)
        if fault:
            yield fault


def _failure(node: nodes.Node, detail: str, instead: str) -> _Fault:
    return _Fault(MisuseKind.TEMPLATE_NAME, node.lineno, detail, instead)


def _unknown_filter(node: nodes.Filter, filters: frozenset[str]) -> _Fault | None:
    if node.name in filters or UNKNOWN_NAME in node.name:
        return None
    instead = "use one of Jinja's filters, or add it to `user_defined_filters`"
    if meant := nearest_identifier(node.name, filters):
        instead = f"did you mean `{meant}`?"
    return _failure(node, f"there is no filter `{node.name}`", instead)


def _unknown_macro(world: World, callee: nodes.Node) -> _Fault | None:
    holder = getattr(getattr(callee, "node", None), "name", None)
    name = getattr(callee, "attr", UNKNOWN_NAME)
    if holder != "macros" or UNKNOWN_NAME in name or name in world.it.catalog.words.template_macros:
        return None
    instead = f"write a plugin's macro as `macros.<plugin>.{name}`, and the DAG's as `{name}`"
    return _failure(callee, f"there is no `macros.{name}`", instead)


def _misspelt_pull(world: World, method: nodes.Getattr, defined: set[str]) -> _Fault | None:
    """A slip in `ti.xcom_pull` is one whatever other names the DAG defines."""
    holder: Any = method.node
    name = getattr(holder, "name", "")
    if name not in TI_NAMES:
        is_slip = (
            name not in defined and UNKNOWN_NAME not in name and nearest_identifier(name, TI_NAMES)
        )
        return _undefined(world, holder, frozenset(TI_NAMES)) if is_slip else None
    if any(f"ti.{method.attr}" in each.methods for each in interfaces(None)):
        return None
    return _failure(
        method, f"the task instance has no `{method.attr}`", "did you mean `xcom_pull`?"
    )


def _undefined(world: World, node: nodes.Name, defined: frozenset[str]) -> _Fault:
    name, detail = node.name, f"`{node.name}` is undefined"
    if name in interfaces(world.major)[0].dated:
        detail += " in a run that assets started, which has no logical date"
        instead = "write `dag_run.run_after`, with the filter `| ds` for the day"
    elif name != "templates_dict" and any(name in each.given() for each in interfaces(None)):
        detail += f" on Airflow {world.major}"
        instead = interfaces(world.major)[0].instead.get(name, "")
    elif name in ("context", "kwargs", "self") or name.startswith("xcom_"):
        instead = "write `ti.xcom_pull(...)`: the context's entries are the template's names"
    elif name == "len":
        instead = "use the filter `| length`"
    elif name in ("str", "int", "float", "list"):
        instead = f"use the filter `| {'string' if name == 'str' else name}`"
    else:
        meant = nearest_identifier(name, defined)
        instead = f"did you mean `{meant}`?" if meant else ""
    return _failure(node, detail, instead)


def _bound_or_guarded(tree: nodes.Template) -> set[str]:
    """The names that the template gives a value anywhere, or is ready to find undefined."""
    from jinja2 import nodes

    names = {each.name for each in nodes_of(tree, nodes.Name) if each.ctx != "load"}
    names |= {each.name for each in nodes_of(tree, nodes.Macro)}
    names |= {each.target for each in nodes_of(tree, nodes.Import)}
    for each in nodes_of(tree, nodes.FromImport):
        names |= {name if isinstance(name, str) else name[1] for name in each.names}
    if nodes_of(tree, nodes.For):
        names.add("loop")
    for guard in nodes_of(tree, nodes.Filter, nodes.Test):
        if guard.name in _GUARDS and isinstance(guard.node, nodes.Name):
            names.add(guard.node.name)
    return names


def _evaluated(node: nodes.Node) -> Iterator[nodes.Node]:
    """The nodes that a rendering reaches. A branch counts only where a pulled value decides it."""
    from jinja2 import nodes

    yield node
    children = list(node.iter_child_nodes())
    if isinstance(node, (nodes.If, nodes.CondExpr, nodes.And, nodes.Or)):
        children = children if _pulls(children[0]) else children[:1]
    elif isinstance(node, nodes.Filter) and node.name in _GUARDS:
        children = children[:1]
    elif (isinstance(node, nodes.Assign) and isinstance(node.node, nodes.Name)) or isinstance(
        node, (nodes.Macro, nodes.CallBlock, nodes.Block)
    ):
        children = []
    for child in children:
        yield from _evaluated(child)


def _stray_syntax(world: World, tree: nodes.Template) -> _Fault | None:
    """A filter or subscript that stands after the closing braces of a pull."""
    from jinja2 import nodes

    words = world.it.catalog.words
    for output in nodes_of(tree, nodes.Output):
        for value, after in zip(output.nodes, output.nodes[1:], strict=False):
            if not (isinstance(after, nodes.TemplateData) and _pulls(value)):
                continue
            is_alone = len(tree.body) == 1 and len(output.nodes) == 2
            stray = _STRAY_SUBSCRIPT.fullmatch(after.data) if is_alone else None
            # Within a longer text, `|` may be a shell's pipe or a separator.
            if (piped := _STRAY_FILTER.match(after.data)) and piped[1] in _jinja_filters():
                is_last = after is output.nodes[-1] and _ENDS_TEXT.fullmatch(
                    after.data, piped.end()
                )
                is_meant = is_last and piped[1] not in words.shell_commands
                stray = piped if is_meant or piped[2] or piped[1] in words.plain_filters else None
            if stray:
                written = stray[0].strip().rstrip("(")
                instead = f"move it inside the braces: `{{{{ ti.xcom_pull(...){written} }}}}`"
                return _Fault(MisuseKind.OUTSIDE_BRACES, value.lineno, f"`{written}`", instead)
    return None


def _jinja_filters() -> Any:
    from jinja2.filters import FILTERS

    return FILTERS
