"""What stands around the running code: the conditions that it is under, and its `try` blocks."""

from astroid import nodes

from xcomlint.interp.values.regions import Region
from xcomlint.model.reads import ANY_ERROR
from xcomlint.source.queries import called_name, dotted_name
from xcomlint.source.tree import Node, once_per_node

SKIP = "AirflowSkipException"
_LONGEST_ATTEMPT = 2  # statements
_CATCH_ALL = (ANY_ERROR, "BaseException")


def under_a_condition(regions: list[Region]) -> bool:
    """A `for` loop is none, as its body is written to run. Nor is what follows a `try`."""
    return any(map(_is_condition, regions))


def _is_condition(region: Region) -> bool:
    if isinstance(region.node, nodes.Try):
        return False
    return region.conditional and (not region.repeats or type(region.node) is nodes.While)


def in_a_match(regions: list[Region]) -> bool:
    return nodes.Match in [type(region.node.parent) for region in regions if region.node]


def caught_errors(regions: list[Region], node: Node) -> tuple[str, ...]:
    """The exceptions that the code recovers from here. The regions reach into its callers."""
    names = [name for block in _tried(regions) for name in _recovered(block)]
    names += _suppressed(node) if node else ()
    return tuple(dict.fromkeys(names)) if names else ()


def under_a_broad_catch(regions: list[Region]) -> bool:
    """Whether the catch-alls around the code all cover more than one attempt at something."""
    blocks = [block for block in _tried(regions) if ANY_ERROR in _recovered(block)]
    return bool(blocks) and all(len(block.body) > _LONGEST_ATTEMPT for block in blocks)


def _tried(regions: list[Region]) -> list[Node]:
    """Each `try` whose body is running; the regions of its handlers are conditional."""
    return [e.node for e in regions if not e.conditional and isinstance(e.node, nodes.Try)]


@once_per_node
def _recovered(block: Node) -> list[str]:
    return [name for handler in block.handlers if not _fails(handler) for name in _names(handler)]


def _names(handler: Node) -> list[str]:
    given = getattr(handler.type, "elts", [handler.type])
    return [_error_name(each) for each in given]


def _error_name(node: Node) -> str:
    name = (dotted_name(node) or [ANY_ERROR])[-1]
    return ANY_ERROR if name in _CATCH_ALL else name


@once_per_node
def _suppressed(node: Node) -> list[str]:
    blocks = (each for each in node.node_ancestors() if type(each) is nodes.With)
    managers = (manager for block in blocks for manager, _ in block.items)
    return [
        _error_name(error)
        for call in managers
        if type(call) is nodes.Call and called_name(call) == "suppress"
        for error in call.args
    ]


def _fails(block: Node) -> bool:
    """Whether a handler only passes the failure on."""
    last = block.body[-1]
    leaves_early = any(block.nodes_of_class((nodes.Return, nodes.Continue, nodes.Break)))
    return type(last) is nodes.Raise and raised_name(last) != SKIP and not leaves_early


@once_per_node
def raised_name(statement: Node) -> str:
    """The class of a `raise`, as far as its spelling tells, or of an `assert` or an `exit()`."""
    if type(statement) is not nodes.Raise:
        return "AssertionError" if type(statement) is nodes.Assert else "SystemExit"
    return called_name(statement.exc)


def on_a_failure_path(regions: list[Region], call: Node) -> bool:
    """In an `except`, or in a block of an `if` that ends by failing the task."""
    if any(type(region.node) is nodes.ExceptHandler for region in regions):
        return True
    statement = call.statement()
    if type(statement.parent) is not nodes.If:
        return False
    last = statement.parent.child_sequence(statement)[-1]
    return type(last) is nodes.Raise and raised_name(last) != SKIP
