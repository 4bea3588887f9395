"""Writes xcomlint/catalog/template_fields.json from the wheels of Airflow's providers.

    python tools/template_fields.py --names > providers.txt    # needs apache-airflow installed
    pip download --no-deps --only-binary :all: --dest wheels --requirement providers.txt
    python tools/template_fields.py wheels > xcomlint/catalog/template_fields.json

The wheels are read, never imported. In doubt, an argument is not listed as plain.
"""

import argparse
import ast
import json
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import requires
from pathlib import Path
from typing import NamedTuple

ROOTS = {"BaseOperator", "BaseSensorOperator", "DecoratedOperator"}
BEFORE_RENDERING = {"__init__", "prepare_template", "render_template_fields"}
RENDERING_CALLS = ("render", "resolve", "from_string", "Template")
COLLECTIONS = {"tuple", "list", "set", "frozenset", "sorted"}
RENDERED = "<rendered>"  # in a flow, stands for whatever the operator renders by itself

Flow = tuple[set[str], set[str]]  # the names that are read, and those that their values reach


class UnreadableError(Exception):
    """A class computes its template fields in a way that is not followed."""


class Definition(NamedTuple):
    module: str
    node: ast.stmt


class Library:
    """The top-level names of all modules."""

    def __init__(self, sources: Iterable[tuple[str, bytes]]) -> None:
        self.defined: dict[str, list[Definition]] = defaultdict(list)
        self._imported: dict[tuple[str, str], tuple[str, str]] = {}
        for module, source in sources:
            tree = ast.parse(source)
            for node in ast.walk(tree):
                for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                    origin = getattr(node, "module", None) or "", alias.name
                    self._imported[module, alias.asname or alias.name] = origin
            for node in tree.body:
                for name in _bound_names(node):
                    self.defined[name].append(Definition(module, node))

    def find(self, module: str, name: str) -> list[Definition]:
        """What a name means in a module. Where that is not plain, all that it may mean."""
        if own := [each for each in self.defined.get(name, ()) if each.module == module]:
            return own
        module, name = self._imported.get((module, name), ("", ""))
        candidates = self.defined.get(name, [])
        return [each for each in candidates if each.module == module] or candidates

    def bases(self, cls: Definition) -> list[Definition]:
        names = (name for name in _base_names(cls) if name not in ROOTS)
        found = (each for name in names for each in self.find(cls.module, name))
        return [each for each in found if isinstance(each.node, ast.ClassDef) and each != cls]

    def lineage(self, cls: Definition) -> list[Definition]:
        lineage = [cls]
        for each in lineage:
            lineage += [base for base in self.bases(each) if base not in lineage]
        return lineage

    def template_fields(self, cls: Definition) -> set[str]:
        for node in getattr(cls.node, "body", ()):
            if "template_fields" in _bound_names(node):
                return self._strings(cls.module, getattr(node, "value", node))
        return {field for base in self.bases(cls) for field in self.template_fields(base)}

    def _strings(self, module: str, node: ast.AST) -> set[str]:
        """Every string that an expression may hold."""
        match node:
            case ast.Constant(value=str(text)):
                return {text}
            case ast.Attribute(value=ast.Name(id=name), attr="template_fields"):
                classes = self.find(module, name)
                return {field for cls in classes for field in self.template_fields(cls)}
            case ast.Name(id=name) if name not in COLLECTIONS:
                if not (found := self.find(module, name)):
                    raise UnreadableError
                return {text for each in found for text in self._held_by(each)}
            case ast.FunctionDef():
                raise UnreadableError
        return {text for part in ast.iter_child_nodes(node) for text in self._strings(module, part)}

    def _held_by(self, definition: Definition) -> set[str]:
        if isinstance(definition.node, ast.Assign | ast.AnnAssign) and definition.node.value:
            return self._strings(definition.module, definition.node.value)
        return {text for text in _literals(definition.node) if text.isidentifier()}


def _bound_names(node: ast.stmt) -> list[str]:
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
            return [name]
        case ast.AnnAssign(target=ast.Name(id=name), value=value) if value:
            return [name]
        case ast.Assign(targets=targets):
            return [each.id for each in targets if isinstance(each, ast.Name)]
    return []


def _base_names(cls: Definition) -> list[str]:
    bases = (ast.unparse(base).partition("[")[0] for base in getattr(cls.node, "bases", ()))
    return [base.rpartition(".")[2] for base in bases]


def _literals(node: ast.AST) -> set[str]:
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {each for each in constants if isinstance(each, str)}


def _names(*nodes: ast.AST) -> set[str]:
    """A variable and the attribute of the same name count as one."""
    names = set()
    for node in (each for tree in nodes for each in ast.walk(tree)):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name) | ast.Name(id=name):
                names.add(name)
    return names - {"self"}


def _parameters(method: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*method.args.args[1:], *method.args.kwonlyargs)]


def _flows(method: ast.FunctionDef) -> Iterator[Flow]:
    for node in ast.walk(method):
        match node:
            case ast.Assign(targets=targets, value=value):
                keys = {key for target in targets for key in _literals(target)}
                yield _names(value), _names(*targets) | keys
            case (
                ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.AugAssign(target=target, value=value)
                | ast.For(target=target, iter=value)
            ):
                yield _names(value), _names(target)
            case ast.Return(value=ast.expr() as value):
                yield _names(value), {method.name}
            case ast.Call(func=ast.Attribute(attr="__init__")):
                yield _names(*node.args), {RENDERED}  # which parameters they fill is not followed
                yield from ((_names(each.value), {each.arg}) for each in node.keywords if each.arg)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver)) as call):
                yield _names(call), _names(receiver)  # as in `self.json.update(extra)`


def _rendered_by_hand(method: ast.FunctionDef) -> set[str]:
    calls = (each for each in ast.walk(method) if isinstance(each, ast.Call))
    rendering = [
        call
        for call in calls
        if any(word in ast.unparse(call.func).rpartition(".")[2] for word in RENDERING_CALLS)
    ]
    given = _names(*rendering) | {text for call in rendering for text in _literals(call)}
    return _sources(given, list(_flows(method))) if rendering else set()


def _sources(names: set[str], flows: list[Flow]) -> set[str]:
    """The names, and all whose value can reach one of them."""
    found = set(names)
    while more := {name for read, reached in flows if reached & found for name in read} - found:
        found |= more
    return found


def _run_before_rendering(methods: list[ast.FunctionDef], fields: set[str]) -> Iterator[Flow]:
    """A template field can be a property, and `__init__` can leave its work to other methods."""
    used = BEFORE_RENDERING | fields
    while more := _names(*(each for each in methods if each.name in used)) - used:
        used |= more
    for method in methods:
        if method.name in used:
            yield from _flows(method)


def _added_later(methods: list[ast.FunctionDef]) -> set[str]:
    """The fields that a method adds to `self.template_fields`."""
    statements = (node for method in methods for node in ast.walk(method))
    changes = (
        node
        for node in statements
        if isinstance(node, ast.Assign | ast.AugAssign)
        and "self.template_fields" in ast.unparse(node).partition("=")[0]
    )
    return {text for node in changes for text in _literals(node)}


def describe(library: Library, cls: Definition) -> tuple[set[str], set[str]]:
    """A class's template fields, and its arguments whose value is never rendered."""
    members = (node for each in library.lineage(cls) for node in getattr(each.node, "body", ()))
    methods = [node for node in members if isinstance(node, ast.FunctionDef)]
    fields = library.template_fields(cls) | _added_later(methods)
    by_hand = {name for method in methods for name in _rendered_by_hand(method)}
    flows = list(_run_before_rendering(methods, fields))
    arguments = {name for each in methods if each.name == "__init__" for name in _parameters(each)}
    return fields, arguments - _sources({*fields, *by_hand, RENDERED}, flows)


def table_of(library: Library) -> dict[str, dict[str, str]]:
    """By class name. Classes that share a name must agree that an argument is plain."""
    table = {}
    for name, definitions in sorted(library.defined.items()):
        operators = [
            cls
            for cls in definitions
            if any(ROOTS.intersection(_base_names(each)) for each in library.lineage(cls))
        ]
        if not operators or name in ROOTS or name.startswith("_"):
            continue
        try:
            fields, plain = zip(*(describe(library, cls) for cls in operators), strict=True)
        except UnreadableError:
            print(f"left out: {name}", file=sys.stderr)
            continue
        table[name] = {
            "templated": " ".join(sorted(set.union(*fields))),
            "plain": " ".join(sorted(set.intersection(*plain))),
        }
    return table


def sources_in(wheels: Iterable[Path]) -> Iterator[tuple[str, bytes]]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if name.endswith(".py") and "/example_dags/" not in name:
                    module = name.removesuffix(".py").removesuffix("/__init__")
                    yield module.replace("/", "."), archive.read(name)


def provider_names() -> list[str]:
    """The providers that the installed Airflow offers as extras."""
    lines = "\n".join(requires("apache-airflow") or ())
    return sorted(set(re.findall(r"^apache-airflow-providers-[\w-]+", lines, re.MULTILINE)))


def _object(members: dict[str, object]) -> str:
    """One member a line, so that a new release gives a readable diff."""
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in members.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Tabulate the providers' template fields.")
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("wheels", nargs="?", type=Path, help="the folder that holds the wheels")
    wanted.add_argument("--names", action="store_true", help="list the packages to download")
    args = parser.parse_args()
    if args.names:
        print(*provider_names(), sep="\n")
        return
    wheels = sorted(args.wheels.glob("apache_airflow_providers_*.whl"))
    if not wheels:
        parser.error(f"{args.wheels} holds no provider's wheel")
    releases = _object(dict(wheel.name.split("-")[:2] for wheel in wheels))
    operators = _object({**table_of(Library(sources_in(wheels)))})
    print(f'{{"releases": {releases},\n"operators": {operators}}}')


if __name__ == "__main__":
    main()
