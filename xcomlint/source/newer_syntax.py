"""Tells a syntax error from syntax that a later Python accepts."""

import re
import sys

# The version that brought it, and what the parser's message or the failing line then looks like.
_SIGNS = (
    ((3, 12), r"^f-string(?!: (?:empty|single|invalid conv))|\bf[\"'][^\"']*\{[^}\"']*$"),
    ((3, 12), r"^\s*(?:type\s+\w+\s*[=[]|(?:async\s+)?def\s+\w+\[|class\s+\w+\[)"),
    ((3, 14), r"^multiple exception types|(?<![\w\"'\\%])(?:t|rt|tr)[\"']"),
)


def python_that_may_parse(error: SyntaxError) -> str | None:
    texts = (error.msg, (error.text or "").rstrip()[:500])
    for version, sign in _SIGNS:
        if sys.version_info < version and any(re.search(sign, text) for text in texts):
            return ".".join(map(str, version))
    return None
