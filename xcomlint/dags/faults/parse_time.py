"""Placeholders that the DAG file takes for values: templates, and a mapped group's arguments."""

import json

from astroid import nodes

from xcomlint.dags.build.xcom_args import Expanded
from xcomlint.dags.faults.certainty import is_sure_while_parsing
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.kinds import NONE, PLAIN, Const, Items, Str, Value
from xcomlint.model.facts import MisuseKind
from xcomlint.model.names import HOLE
from xcomlint.source.queries import called_name
from xcomlint.source.tree import Node, span_of

_TAKES_APART = {"iter": "iterated", "str.split": "split"}


def check_decoding(world: World, callee: str, text: Str, node: Node) -> None:
    """A library function is given a template that holds a pull."""
    it = world.it
    if not is_sure_while_parsing(it):
        return
    if callee in _TAKES_APART and text.text.startswith("{{") and text.text.endswith("}}"):
        world.misuse(MisuseKind.TEMPLATE_TAKEN_APART, span_of(node), _TAKES_APART[callee], None)
    if callee not in it.catalog.words.text_decoders:
        return
    if text.text.lstrip().startswith("{{") or (callee == "json.loads" and _is_no_json(text)):
        detail = f"`{callee.removeprefix('builtins.')}`"
        world.misuse(MisuseKind.TEMPLATE_DECODED, span_of(node), detail, None)


def _is_no_json(text: Str) -> bool:
    try:
        json.loads(text.text)
    except ValueError:
        return text.known
    except RecursionError:
        pass
    return False


class GroupArgument(Expanded):
    """What the function of a mapped group gets. Only a task's arguments turn it into the item."""

    def __init__(self, world: World, name: str, expanded: Expanded) -> None:
        super().__init__(expanded.source, expanded.node, expanded.feeders, expanded.field)
        self.world = world
        self.name = name

    def _misused(self, it: Machine, node: Node, detail: str, kind: MisuseKind) -> Value:
        # A task's function that takes it from the enclosing scope has the placeholder too.
        if node is not None and not (it.guessing or it.guarded):
            task = self.world.task if it.in_task else None
            self.world.misuse(kind, span_of(node), f"`{self.name}` {detail}", task)
        return PLAIN

    def _raises(self, it: Machine, node: Node, detail: str) -> Value:
        return self._misused(it, node, detail, MisuseKind.GROUP_ARGUMENT_RAISES)

    def text(self, it: Machine, node: Node) -> Str:
        if it.in_task or not _is_logged(it, node):
            self._misused(it, node, "is put into text", MisuseKind.GROUP_ARGUMENT_IN_TEXT)
        return Str(HOLE)

    def attribute(self, it: Machine, name: str, node: Node) -> Value:
        is_own = name.startswith("_") or name in ("resolve", "iter_references")
        return PLAIN if is_own else self._raises(it, node, f"is asked for `.{name}`")

    def item(self, it: Machine, index: Value, node: Node) -> Value:
        return self._raises(it, node, "is indexed")

    def iterate(self, it: Machine, node: Node) -> Items:
        return Items([], self._raises(it, node, "is iterated"), open=True)

    def binary(self, it: Machine, op: str, left: Value, right: Value, node: Node) -> Value:
        other = right if left is self else left
        if op not in ("==", "!=") and not (op.endswith("in") and left is self):
            return self._raises(it, node, f"is used with `{op}`")
        if isinstance(other, (Str, Const)) and other is not NONE:
            self._misused(it, node, f"is compared with `{op}`", MisuseKind.GROUP_ARGUMENT_TESTED)
        return PLAIN

    def handed_to(self, it: Machine, callee: str, node: Node) -> Value:
        if callee not in it.catalog.words.need_a_value:
            return self
        return self._raises(it, node, f"is given to `{callee.removeprefix('builtins.')}`")


def _is_logged(it: Machine, node: Node) -> bool:
    statement: Node = node.statement() if node is not None else None
    call: Node = statement.value if type(statement) is nodes.Expr else None
    return type(call) is nodes.Call and called_name(call) in it.catalog.words.logging_functions
