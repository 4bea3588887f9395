import ast
import inspect

import astroid
from astroid import nodes
from astroid.rebuilder import TreeRebuilder

from xcomlint.dags import analyse
from xcomlint.source.queries import nodes_in
from xcomlint.source.tree import SourceFile

SOURCE = inspect.getsource(analyse) + "\ndel a, b.c\nd.e = u'f'\nimport g as h\n"


def described(node):
    def plain(value):
        if isinstance(value, (list, tuple)):
            return [plain(each) for each in value]
        is_node = isinstance(value, nodes.NodeNG)
        return (type(value), value.lineno, value.col_offset) if is_node else value

    own = {"locals", "globals", "source_file"}
    if isinstance(node, (nodes.FunctionDef, nodes.ClassDef)):
        own.add("position")  # astroid leaves it empty without the file's text
    return type(node), {name: plain(each) for name, each in vars(node).items() if name not in own}


def test_the_tree_is_the_one_that_astroid_builds():
    ours = SourceFile("/a.py", SOURCE.encode()).tree
    theirs = TreeRebuilder(astroid.MANAGER).visit_module(ast.parse(SOURCE), "", "/a.py", False)
    every = [list(map(described, tree.nodes_of_class(nodes.NodeNG))) for tree in (ours, theirs)]
    assert every[0] == every[1]


def test_nodes_in_gives_each_node_once():
    tree = SourceFile("/a.py", SOURCE.encode()).tree
    found = [id(node) for some in nodes_in(tree).values() for node in some]
    assert sorted(found) == sorted(map(id, tree.nodes_of_class(nodes.NodeNG)))
