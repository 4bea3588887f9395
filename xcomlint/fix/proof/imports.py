"""Where the import of `xcom_storage` goes, for the edits that use it."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.fix.code.syntax import DEFS, IMPORTS, path_of, scopes_of
from xcomlint.fix.edits import Action, Edit, refusal
from xcomlint.fix.module import StorageModule
from xcomlint.fix.proof.deployment import StorageAccess
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, once_per_node


def import_edits(
    storage: StorageAccess, edits: list[Edit], modules: list[StorageModule]
) -> list[Edit]:
    using = (edit for edit in edits if edit.action is not Action.LOAD_IN_TEMPLATE)
    return [each for edit in using for each in _import_for(storage, edit, modules)]


def _import_for(storage: StorageAccess, edit: Edit, modules: list[StorageModule]) -> Iterator[Edit]:
    node, tree = edit.node, edit.node.root()
    scopes = [node] * (edit.action is Action.LOAD_FIRST) + list(scopes_of(node))
    functions = [scope for scope in scopes if isinstance(scope, DEFS)]
    imports = _imports_of_module(tree)
    needed = storage.import_for(path_of(node), modules)
    # An import in a function hides one at the top, and may come too late for the edit.
    hidden = [function for function in functions if any(e.frame() is function for e in imports)]
    if not hidden and any(each.frame() is tree for each in imports):
        return
    if needed.at_top and not hidden:
        yield Edit(tree, Action.IMPORT, value=needed.statement)
    elif functions:
        yield Edit(functions[0], Action.IMPORT, value=needed.statement)
    else:
        reason = f"`{STORAGE_MODULE}` may not be importable where this file is loaded"
        raise refusal(node, reason, "move this code into a function, or into the DAGs folder")


@once_per_node
def _imports_of_module(tree: Node) -> list[Node]:
    """Declines if the file has the name for something else."""
    scopes = find_all(tree, nodes.Module, nodes.ClassDef, nodes.Lambda, *DEFS)
    bindings = [each for scope in scopes for each in scope.locals.get(STORAGE_MODULE, ())]
    for binding in bindings:
        names = binding.names if isinstance(binding, IMPORTS) else ()
        if not any(
            (alias or name) == name.rpartition(".")[2] == STORAGE_MODULE for name, alias in names
        ):
            raise refusal(binding, f"the name `{STORAGE_MODULE}` is taken", "rename this")
    return bindings
