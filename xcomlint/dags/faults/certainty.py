"""When a fault that the interpreter meets is one that a run would meet too."""

from astroid import nodes

from xcomlint.catalog.words import words_in
from xcomlint.dags.world import World
from xcomlint.interp.machine import Machine
from xcomlint.source.queries import dotted_name, find_all
from xcomlint.source.tree import Node


def is_sure_while_parsing(it: Machine) -> bool:
    """Inside a `try`, or as one option of several, the code may well expect the failure."""
    return not (it.in_task or it.guessing or it.guarded)


def serves_both_versions(world: World) -> bool:
    """Whether the running code is under a test of Airflow's version, or in a `try` for that."""
    it = world.it
    around = (region.node for region in it.region.outwards() if region.node is not None)
    return any(
        any(word in it.catalog.words.version_tests for word in _words_tested(node))
        for node in around
    )


def _words_tested(node: Node) -> list[str]:
    """`node` is a test, an `if` that may have left the block, or a `try`."""
    if isinstance(node, nodes.Try):
        tests = [handler.type for handler in node.handlers if handler.type]
    else:
        tests = [] if node.is_statement else [node]
        tests += [node.test] if type(node) is nodes.If else []
    names = (each for test in tests for each in find_all(test, nodes.Name, nodes.Attribute))
    return ["_".join(words_in(" ".join(dotted_name(each)))) for each in names]
