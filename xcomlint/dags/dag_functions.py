"""Functions that return a whole DAG, and that only a loader outside the project calls."""

from astroid import nodes

from xcomlint.source.queries import (
    called_name,
    called_names,
    decorators_of,
    find_all,
    reads_of,
)
from xcomlint.source.tree import Node, once_per_node


@once_per_node
def may_return_dag(definition: Node) -> bool:
    if type(definition) is not nodes.FunctionDef or type(definition.parent) is not nodes.Module:
        return False
    # Any other decorator makes it something else, such as a fixture or a task.
    if decorators := decorators_of(definition):
        return all(called_name(each) == "dag" for each in decorators)
    calls_maker = any(name[-1].lower().endswith("dag") for name in called_names(definition))
    fills_one = any(each.arg == "dag" for each in find_all(definition, nodes.Keyword))
    returns = find_all(definition, nodes.Return)
    return (calls_maker or fills_one) and any(each.value for each in returns)


def is_left_to_a_loader(definition: Node) -> bool:
    """Whether it returns a DAG, and no other function of its file calls it to add more."""
    if not may_return_dag(definition):
        return False
    module = definition.parent
    return all(read.frame() is module for read in reads_of(module, definition.name))
