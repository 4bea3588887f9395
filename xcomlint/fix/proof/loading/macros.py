"""Loads a pull in a template, through a macro that each DAG which renders it is given."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.held import Held, Onward
from xcomlint.fix.code.reads import whole_string
from xcomlint.fix.code.syntax import (
    call_given,
    call_of,
    function_of,
    has_unpacking,
    is_logged,
    last_name,
    node_at,
    path_of,
    settings_in,
    sole_value,
    strings_in,
)
from xcomlint.fix.code.templates import address_of, names_in_template
from xcomlint.fix.edits import Action, DeclinedError, Edit, refusal
from xcomlint.fix.proof.evidence import Evidence, asked_once, named
from xcomlint.fix.proof.rows import Row
from xcomlint.model.api_names import LOAD_MACRO, STORAGE_MODULE, TI_NAMES
from xcomlint.model.index import PullUse
from xcomlint.model.links import Links
from xcomlint.source.queries import argument, called_name, calls, decorators_of, text_pattern
from xcomlint.source.tree import Node
from xcomlint.source.written_calls import written_pulls

_SETTING = "user_defined_macros"
_TEXT_METHODS = ("format", "strip", "lstrip", "rstrip")
_IN_PYTHON = "read the value in a Python task, and give the template only what it needs"


def load_in_template(evidence: Evidence, row: Row, reader: PullUse) -> list[Edit]:
    task, pull = reader.task, reader.pull
    if pull.unrendered and not _renders_by_hand(evidence, reader.links):
        return []  # once the user has mended that, XCM211 asks for the load
    if not pull.span.path.endswith(".py"):
        raise DeclinedError(f"a template file of {named(task)} reads it", pull.span, _IN_PYTHON)
    piece = node_at(evidence.files.tree(pull.span.path), pull.span, nodes.Const, nodes.JoinedStr)
    string = piece and whole_string(piece)
    pulls = dict(_fitting_pulls(string, row)) if string else {}
    if not pulls or pull.unrendered:
        reason = f"a template of {named(task)} reads it, in a pull that cannot be rewritten"
        raise DeclinedError(reason, pull.span, _IN_PYTHON)
    edits = [Edit(string, Action.LOAD_IN_TEMPLATE, str(n)) for n in pulls if not pulls[n]]
    rendering = _dags_rendering(evidence, string) if edits else []
    return edits + [edit for links in rendering for edit in _macro_for(evidence, links, string)]


def _renders_by_hand(evidence: Evidence, links: Links) -> bool:
    trees = evidence.trees_spelling(links, "render")
    return any(calls(tree, "render", "render_template") for tree in trees)


def _fitting_pulls(string: Node, row: Row) -> Iterator[tuple[int, bool]]:
    """The number of each pull that may read the row, and whether it loads already."""
    text = text_pattern(string)
    for number, pull in enumerate(written_pulls(text)):
        if address_of(pull).fits(row.producer.task.task_id, row.key):
            receiver = text[pull.start : pull.end].partition(".xcom_pull")[0]
            is_whole = pull.arguments is not None and _is_in_tag(text[: pull.start])
            if not is_whole or receiver not in TI_NAMES:
                reason = "a template reads it, in a way that `load` cannot wrap"
                raise refusal(
                    string, reason, "write the pull as `ti.xcom_pull(...)`, in one string"
                )
            yield number + 1, text.endswith(f"{LOAD_MACRO}(", 0, pull.start)


def _is_in_tag(before: str) -> bool:
    opened, closed = (max(map(before.rfind, ends)) for ends in (("{{", "{%"), ("}}", "%}")))
    return opened > closed and "raw" not in names_in_template(before)


@asked_once
def _dags_rendering(evidence: Evidence, string: Node) -> list[Links]:
    """Declines unless the string only goes to tasks that are known."""
    found: dict[Links, None] = {}

    def account(held: Held) -> Onward:
        node, parent, call = held.node, held.node.parent, call_given(held.node)
        tasks = evidence.tasks_made_by(call) if call else []
        if type(parent) is nodes.Return:  # the command of `@task.bash`
            tasks = evidence.tasks_running(function_of(parent))
        found.update(dict.fromkeys(each.links for each in tasks))
        return [] if tasks or is_logged(node) else None if held.layers else _as_text(held)

    for held in evidence.tracer().uses([Held(string)], account):
        reason = "the template that reads it is also used here, where the macro may be missing"
        raise refusal(held.node, reason, "give the template to operators only")
    return list(found)


def _as_text(held: Held) -> Onward:
    """Follows a template into the longer string that is built from it."""
    parent, call = held.node.parent, call_given(held.node)
    if type(parent) is nodes.FormattedValue:
        return [held.at(parent.parent)]
    if type(parent) is nodes.BinOp:
        return [held.at(parent)]
    if last_name(parent) in _TEXT_METHODS and call_of(parent):
        return [held.at(parent.parent)]
    return [held.at(call)] if call and called_name(call) in ("dedent", "format") else None


def _macro_for(evidence: Evidence, links: Links, string: Node) -> list[Edit]:
    maker = _dag_maker(evidence, links)
    macros = argument(maker, _SETTING) if type(maker) is nodes.Call else None
    entries = sole_value(macros) if macros else None
    entry = f'"{LOAD_MACRO}": {STORAGE_MODULE}.load'
    step = f"add `{entry}` to `{_SETTING}` in the call that makes the DAG"
    if _may_be_set_elsewhere(evidence, links, maker):
        raise refusal(maker, f"a template reads it, and `{_SETTING}` may be set elsewhere", step)
    if entries and any(each.value == LOAD_MACRO for each in strings_in(entries)):
        return []
    if path_of(maker) != path_of(string):  # the template might be deployed before its macro
        raise refusal(maker, "a template in another file reads it, and needs a macro here", step)
    if entries is None:
        return [Edit(maker, Action.SET_KEYWORD, _SETTING, "{" + entry + "}")]
    if type(entries) is not nodes.Dict:
        raise refusal(
            entries, "a template reads it, and the DAG's macros are not written out", step
        )
    return [Edit(entries, Action.SET_KEYWORD, LOAD_MACRO, f"{STORAGE_MODULE}.load")]


def _may_be_set_elsewhere(evidence: Evidence, links: Links, maker: Node) -> bool:
    """On the DAG afterwards, or among the arguments that its call unpacks."""
    files, trees = evidence.files, evidence.trees_spelling(links, _SETTING)
    settings = [value.parent for tree in trees for value in settings_in(tree, _SETTING)]
    if type(maker) is not nodes.Call or not has_unpacking(maker) or argument(maker, _SETTING):
        return any(type(each) is nodes.Assign for each in settings)
    configurations = (p for ending in (".yaml", ".yml") for p in files.ending_in(ending))
    others = [each for each in settings if called_name(each.parent) not in ("DAG", "dag")]
    return bool(others) or any(files.spells(path, _SETTING) for path in configurations)


def _dag_maker(evidence: Evidence, links: Links) -> Node:
    """The call of `DAG`, or the `@dag` decorator."""
    call = evidence.node_at(links.dag.span, nodes.Call)
    own = evidence.references.definitions(call.func)
    makers = [each for function in own for each in decorators_of(function)] if own else [call]
    for maker in makers if len(own) < 2 else ():
        if called_name(maker) == ("dag" if own else "DAG"):
            return maker
    raise refusal(call, "a template reads it, and its DAG cannot be given the macro", BACKEND_STEP)
