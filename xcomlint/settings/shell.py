"""Settings in shell scripts, `.env` files and Dockerfiles, which all assign in shell words."""

import re
from collections.abc import Iterator

from xcomlint.model.facts import Setting
from xcomlint.settings.options import MENTION, line_span, named_setting

_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|[^\s"';&|\\]|\\.)++""")
_ASSIGNMENT = re.compile(r"(?:export |-e|--env=|--set=)?([\w.-]+)=(.*)")
# These set nothing, unless their output goes into a file.
_TALK = re.compile(r"\b(?:echo|printf|grep|sed|ARG|LABEL)\s[^;&|]*$")
_WRITES = re.compile(r">\s*[^\s&]|\|\s*(?:sudo\s+)?tee\b")


def read_shell(path: str, lines: list[str]) -> Iterator[Setting]:
    for index, line in enumerate(lines):
        if not MENTION.search(line):
            continue
        for name, value, start, end in _assignments(line):
            found = named_setting(name, value, line_span(path, index, start, end))
            if found and (not _TALK.search(line[:start]) or _WRITES.search(line[end:])):
                yield found


def _assignments(line: str) -> Iterator[tuple[str, str, int, int]]:
    """The name, value, start and end of each assignment before the line's comment."""
    words = []
    for word in _WORD.finditer(line):
        if word[0].startswith("#"):
            break
        words.append(word)
    texts = [re.sub(r"""\\?["']""", "", word[0]) for word in words]
    if len(texts) == 3 and texts[0].upper() == "ENV" and "=" not in texts[1]:
        yield texts[1], texts[2], words[1].start(), words[2].end()
    first = 1 if texts[:1] == ["export"] else 0
    # `NAME = value` and `NAME: value`, which `.env` files allow
    if spaced := re.fullmatch(r"([\w.]+)(?: = ?|[=:] )([^\s=]+)", " ".join(texts[first:])):
        yield spaced[1], spaced[2], words[first].start(), words[-1].end()
        return
    for word, text in zip(words, texts, strict=True):
        assignment = _ASSIGNMENT.fullmatch(text)
        # `--set a=1,b=2` and its kin hold other settings too, which must not be shown.
        if assignment and not re.search(r"[,\s][\w.-]+=", assignment[2]):
            yield assignment[1], assignment[2], word.start(), word.end()
