"""Functions and classes that configuration names, for a DAG factory to load."""

from collections.abc import Iterator
from functools import cached_property

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.files import Files
from xcomlint.fix.code.syntax import strings_in
from xcomlint.model.span import Span
from xcomlint.source.import_graph import module_name
from xcomlint.source.tree import span_of


class Mentions:
    def __init__(self, files: Files) -> None:
        self._files = files

    def of(self, path: str, name: str) -> Iterator[Span]:
        """The places that spell out both the name and its module."""
        files, module = self._files, module_name(path)
        for other in self._configurations:
            # A class may also be found by its bare name.
            if files.spells(other, name) and (name[0].isupper() or files.spells(other, module)):
                yield from _entries_naming(other, files.text(other), name)
        endings = (f"{module}.{name}", f"{module}:{name}")
        graph = files.project.imports
        for tree in files.trees_spelling(graph.files if self._has_loader else (), *endings):
            yield from (span_of(each) for each in strings_in(tree) if each.value.endswith(endings))

    @cached_property
    def _configurations(self) -> list[str]:
        paths = (path for ending in (".yaml", ".yml") for path in self._files.ending_in(ending))
        return sorted(
            path for path in paths if self._files.spells(path, *built_in_words().code_keys.patterns)
        )

    @cached_property
    def _has_loader(self) -> bool:
        return bool(self._files.project.imports.loading_any)


def _entries_naming(path: str, text: str, name: str) -> Iterator[Span]:
    """Line by line, since such a file is often a template and no valid YAML."""
    for number, line in enumerate(text.split("\n"), 1):
        key, _, value = line.partition("#")[0].partition(":")
        named = value.strip(" \t\"'").rpartition(".")[2]
        if named == name and any(word in key for word in built_in_words().code_keys.patterns):
            yield Span(path, number, 1, number, 1)
