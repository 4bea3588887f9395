"""Entering and leaving a context manager, for `with` and for `contextlib.ExitStack`."""

from collections.abc import Callable

from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import classes
from xcomlint.interp.special import Special, special_in
from xcomlint.interp.stdlib.containers import element_of
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join_all, present
from xcomlint.interp.values.kinds import PLAIN, UNKNOWN, Instance, Seq, Value
from xcomlint.source.tree import Node


def enter(it: Machine, manager: Value, node: Node) -> Value:
    """What `as` gets."""
    manager = join_all(present(manager))
    if _has_method(manager, "__enter__"):
        value = it.call_method(manager, "__enter__", Args(node))
        return manager if type(manager) is Instance and value is manager.native else value
    if type(manager) is Seq and manager.kind == "generator":
        manager = element_of(manager)  # a function under @contextmanager that has run to its end
    is_undecided = len(present(manager)) > 1 and any(map(special_in, present(manager)))
    it.host.entered(UNKNOWN if is_undecided else manager, node)
    return manager


def leave(it: Machine, manager: Value, node: Node) -> bool:
    """Say whether the `__exit__` of a project class may swallow an error."""
    manager = join_all(present(manager))
    if not _has_method(manager, "__exit__"):
        return False
    result = it.call_method(manager, "__exit__", Args(node, [PLAIN] * 3))
    return special_in(manager) is None and it.truth(result, node) is not False


def _has_method(manager: Value, name: str) -> bool:
    is_own = type(manager) is Instance and classes.find(manager.cls, name) is not None
    return is_own or special_in(manager) is not None


class ExitStack(Special):
    def __init__(self) -> None:
        self.on_exit: list[Callable[[], object]] = []

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name == "enter_context":
            self.on_exit.append(lambda: leave(it, args.first, args.node))
            return enter(it, args.first, args.node)
        if name == "callback":
            self.on_exit.append(lambda: it.call(args.first, args.without_first()))
        elif name == "close":
            self.exit(it, args.node)
        return PLAIN

    def exit(self, it: Machine, node: Node) -> None:
        while self.on_exit:
            self.on_exit.pop()()
