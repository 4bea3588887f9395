"""Path patterns: `.gitignore`, `.airflowignore` and those in the config file."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from xcomlint.source.text import decode_lines

_FOLDER_END = "(?P<ps_d>/)"  # as pathspec writes it
_CONTENTS = re.compile(r"/\*\*(/?)$")
_NESTED_REPEAT = re.compile(r"[*+]\)[*+]")  # Python's matcher can take for ever on these
_REGEXP_SIGNS = re.compile(r"\.[*+]|[\\^$(|{]")


class Patterns:
    """Patterns in gitignore syntax, and regular expressions, for the paths below one folder."""

    def __init__(
        self, folder: str, globs: Iterable[str], regexps: Iterable[str] = (), *, deep: bool = True
    ) -> None:
        """Unless `deep`, a glob that fits a folder says nothing of its contents, as in git."""
        self._start = len(folder.rstrip(os.sep)) + 1
        self._rules = [(re.compile(regexp), True) for regexp in regexps]
        self._rules += [rule for glob in globs if (rule := _compile_glob(glob, deep))]
        self._rules.reverse()

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """Whether the last pattern that fits ignores the path; None when none fits."""
        relative = path[self._start :].replace(os.sep, "/") + ("/" if is_folder else "")
        for pattern, ignores in self._rules:
            if pattern.search(relative):
                return ignores
        return None


def is_ignored(levels: Iterable[Patterns], path: str, is_folder: bool = False) -> bool:
    """`levels` come nearest first, and the nearest with an opinion decides."""
    for patterns in levels:
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def read_gitignore(folder: str, data: bytes) -> Patterns:
    return Patterns(folder, decode_lines(data, ".gitignore"), deep=False)


def read_airflowignore(folder: str, data: bytes, syntax: str | None) -> Patterns:
    """`syntax` is `regexp` or `glob`. With none, each line is read as what it looks like."""
    globs: list[str] = []
    regexps: list[str] = []
    for written in decode_lines(data, ".airflowignore"):
        if line := written.partition("#")[0].strip():
            as_regexp = _REGEXP_SIGNS.search(line) if syntax is None else syntax == "regexp"
            (regexps if as_regexp and _is_usable(line) else globs).append(line)
    return Patterns(folder, globs, regexps)


def _is_usable(regexp: str) -> bool:
    with suppress(re.error):
        return bool(re.compile(regexp)) and not _NESTED_REPEAT.search(regexp)
    return False


def _compile_glob(glob: str, deep: bool) -> tuple[re.Pattern[str], bool] | None:
    if not glob.strip() or glob.startswith("#"):
        return None
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    with suppress(ValueError, re.error):  # git, too, skips a malformed line
        # `a/**` is all that lies in `a`, but not `a` itself.
        regexp, ignores = GitIgnoreSpecPattern.pattern_to_regex(_CONTENTS.sub(r"/**/*\1", glob))
        if regexp is not None:
            return re.compile(regexp if deep else regexp.replace(_FOLDER_END, "/$")), bool(ignores)
    return None
