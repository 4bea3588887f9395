"""The pulls in Jinja templates, whether strings or files."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from xcomlint import limits
from xcomlint.dags.faults.jinja import check_template
from xcomlint.dags.state import PullRecord, TaskState
from xcomlint.dags.templates.other_uses import other_uses
from xcomlint.dags.templates.tags import outside_markup, tags_in, without_tags
from xcomlint.dags.templates.trees import DEFAULT_FILTERS, nodes_of, tree_if_valid
from xcomlint.dags.world import World
from xcomlint.dags.xcom.literals import TemplateText
from xcomlint.dags.xcom.pull_calls import pulls_of
from xcomlint.dags.xcom.traffic import record_pull
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import constant, known_text, walk
from xcomlint.interp.values.kinds import PLAIN, Str, Value
from xcomlint.model.dag import SINGLE_BRACES, PullVia, VariableUse
from xcomlint.model.names import HOLE
from xcomlint.model.span import Span
from xcomlint.source.tree import Node, span_of, text_of_node

_IN_SINGLE_BRACES = re.compile(r"(?<!\{)\{\s*((?:ti|task_instance)\.xcom_pull\([^{}]*\)[^{}]*)\}")


def is_lone_pull(text: str) -> bool:
    """Whether the template is one pull, or one field of what that gives."""
    if "xcom_pull" not in text or without_tags(text) != HOLE or not (tree := tree_if_valid(text)):
        return False
    from jinja2 import nodes

    node = getattr(tree.body[0], "nodes", [None])[0]
    if isinstance(node, nodes.Filter) and node.name == "tojson":
        node = node.node
    if isinstance(node, nodes.Getitem) and isinstance(getattr(node.arg, "value", None), str):
        node = node.node
    return isinstance(node, nodes.Call) and getattr(node.node, "attr", None) == "xcom_pull"


def template_file(world: World, task: TaskState, name: str, node: Node) -> tuple[str, str] | None:
    """The path and text of the file that a templated string names."""
    if task.facts.template_ext or task.template_fields is not None:
        is_file = name.endswith(tuple(task.facts.template_ext))
    else:
        is_file = name in world.it.catalog.words.template_extensions
    if "\n" in name or not is_file:
        return None
    found = _read(world, task, name)
    if found is None and task.facts.template_ext and " " not in name:
        task.lacks_template(node, "its template file was not found")
    return found


def _read(world: World, task: TaskState, name: str) -> tuple[str, str] | None:
    if HOLE in name or "\0" in name:
        return None
    it = world.it
    search = task.dag.keywords.get("template_searchpath", PLAIN) if task.dag else PLAIN
    given = (known_text(it.text_of(each, None)) for each in walk([search]))
    located = (
        it.sources.locate(folder, it.roots) for folder in given if folder and "\0" not in folder
    )
    folders = [os.path.dirname(it.entry), *filter(None, located)]
    path = it.sources.locate(name, folders) or it.sources.locate(name.lstrip("/"), folders)
    text = it.sources.text(path) if path else None
    return (path, text) if path and text is not None else None


def file_pulls(world: World, path: str, text: str, field: str, seen: tuple[str, ...] = ()) -> None:
    assert world.task is not None
    lines = text.split("\n")

    def place(line: int) -> Span:
        content = lines[min(line, len(lines)) - 1]
        start = re.search(r"\b\w+\.xcom_pull", content)
        column = start.start() + 1 if start else 1
        return Span(path, line, column, line, len(content) + 1)

    check_template(world, text, place, field, included=bool(seen))
    written = TemplateText(Span(path, 1, 1, len(lines), len(lines[-1]) + 1), text)
    tree, records = _parse(world, text, None), {}
    for call, args in _calls(world, tree, None):
        records[id(call)] = [
            record_pull(world, written.with_literals(pull)._replace(field=field))
            for pull in pulls_of(world, args, place(call.lineno), PullVia.TEMPLATE)
        ]
    _follow(world, tree, records, place, written)
    _note_other_uses(world, text, None, field, (*seen, path))


def _note_other_uses(
    world: World, text: str, node: Node, field: str | None, seen: tuple[str, ...] = ()
) -> None:
    """`field` is None if the text is never rendered. `seen` are the files that led to it."""
    task, uses = world.task, other_uses(text)
    assert task is not None
    task.variables += [
        VariableUse(span_of(node or task.node), name, False) for name in uses.variables
    ]
    if uses.hands_on_ti:
        task.unseen(node, "a template hands `ti` to a macro")
    for name in uses.includes if field is not None else ():
        if (included := _read(world, task, name)) is None:
            task.lacks_template(node, "a template that it includes was not found")
        elif len(seen) > limits.INCLUDE_DEPTH:
            task.lacks_template(node, "its templates include each other too deeply")
        elif included[0] not in seen:
            file_pulls(world, *included, field or "", seen)


def string_pulls(
    world: World, template: Str, node: Node, **fields: Any
) -> tuple[list[PullRecord], Value | None]:
    """Record the pulls of a templated string; `fields` are set on each.

    Gives them, and the value of the template if it is one expression.
    """
    text = template.text
    _note_other_uses(
        world, text, node, None if "unrendered" in fields else fields.get("field") or ""
    )
    if "xcom_pull" not in text:
        return [], None
    span = span_of(template.origin or node)
    written = TemplateText(span, text_of_node(template.origin or node))
    formatted = {
        getattr(getattr(each, "task", None), "task_id", None) for each in template.embedded
    }
    tree, records = _parse(world, text, node), {}
    fields["tested"] = tree is not None and _expects_a_miss(tree)
    for call, args in _calls(world, tree, node):
        via = (
            PullVia.FORMATTED
            if known_text(args.get(0, "task_ids")) in formatted - {None}
            else PullVia.TEMPLATE
        )
        records[id(call)] = [
            record_pull(world, written.with_literals(pull)._replace(**fields))
            for pull in pulls_of(world, args, span, via)
        ]
    for expression in _IN_SINGLE_BRACES.findall(outside_markup(text)):
        for _, args in _calls(world, _parse(world, "{{ " + expression + " }}", node), node):
            for pull in pulls_of(world, args, span, PullVia.TEMPLATE):
                record_pull(world, pull._replace(**fields)._replace(unrendered=SINGLE_BRACES))
    value = (
        None if "unrendered" in fields else _follow(world, tree, records, lambda _: span, written)
    )
    return [each for some in records.values() for each in some], value


def _expects_a_miss(tree: Any) -> bool:
    """Whether the template has a test or a fallback."""
    from jinja2 import nodes

    return (
        bool(nodes_of(tree, nodes.Or, nodes.If, nodes.CondExpr))
        or any(each.test for each in nodes_of(tree, nodes.For))
        or any(each.name in DEFAULT_FILTERS for each in nodes_of(tree, nodes.Filter))
    )


def _parse(world: World, text: str, node: Node) -> Any:
    """The tree of a template that pulls, or None."""
    if "xcom_pull" not in text or not any(tags_in(text)):
        return None
    if (tree := tree_if_valid(text)) is None and world.task:
        world.task.unseen(node, "one of its templates cannot be read", pushes=False)
    return tree


def _calls(world: World, tree: Any, node: Node) -> Iterator[tuple[Any, Args]]:
    """Each call of `xcom_pull` in a template, with its arguments."""
    if tree is None:
        return
    from jinja2 import nodes

    for call in nodes_of(tree, nodes.Call):
        if getattr(call.node, "attr", None) == "xcom_pull":
            keywords = {each.key: _value(world, each.value) for each in call.kwargs}
            args = Args(node, [_value(world, each) for each in call.args], keywords)
            args.more_keywords = PLAIN if call.dyn_args or call.dyn_kwargs else None
            yield call, args


def _follow(
    world: World,
    tree: Any,
    pulls: dict[int, list[PullRecord]],
    place: Callable[[int], Span],
    written: TemplateText,
) -> Value | None:
    if not pulls:
        return None
    from xcomlint.dags.templates.reads import TemplateReader  # it imports Jinja

    return TemplateReader(world, pulls, place, written).follow(tree)


def _value(world: World, node: Any) -> Value:
    from jinja2 import nodes

    if isinstance(node, nodes.Const):
        return constant(node.value)
    if isinstance(node, (nodes.List, nodes.Tuple)):
        return world.it.new_list(_value(world, each) for each in node.items)
    if isinstance(node, (nodes.Concat, nodes.Add)):
        pieces = (_value(world, each) for each in node.iter_child_nodes())
        return Str("".join(each.text if type(each) is Str else HOLE for each in pieces))
    if isinstance(node, nodes.Getattr) and node.attr == "map_index":
        return world.it.small(None, "position")
    if isinstance(node, nodes.Neg) and isinstance(node.node, nodes.Const):
        return constant(-node.node.value) if isinstance(node.node.value, int) else PLAIN
    own_dag = (
        isinstance(node, nodes.Getattr) and node.attr == "dag_id" and world.task and world.task.dag
    )
    return Str(own_dag.dag_id) if own_dag else PLAIN
