"""Places where a deployment may get settings that cannot be read here."""

import re
from collections.abc import Iterator

from xcomlint.model.deployment import UNSEEN
from xcomlint.model.facts import Setting
from xcomlint.settings.options import OPTION, SECTIONS, line_span

_COMMENT = re.compile(r"^\s*;.*|(?<!\S)#.*")
_NAME = re.compile(r"[$\w{]+")
_OPTION = re.compile(rf"(?:\w*__)?({OPTION})", re.IGNORECASE)
_IMPORT = re.compile(
    r"^\s*(?:source|\.)\s|--env-file|\b(?:env_file|envFrom|extraEnvFrom):(?!\s*(?:~|null|\[]))"
)


def unreadable_settings(path: str, lines: list[str], read: list[Setting]) -> Iterator[Setting]:
    """An option that is named in a way no reader understood, as by `sed`, has an unknown value."""
    understood = {(each.span.line, each.option) for each in read}
    for index, line in enumerate(lines):
        code = _COMMENT.sub("", line)
        if imports := _IMPORT.search(code):
            yield Setting(*UNSEEN, None, line_span(path, index, *imports.span()))
        for name in _NAME.finditer(code) if "xcom" in code.lower() else ():
            match = _OPTION.fullmatch(name[0].lstrip("{"))
            if match and (index + 1, option := match[1].lower()) not in understood:
                yield Setting(SECTIONS[option], option, None, line_span(path, index, *name.span()))
