"""Hides the passwords and keys in URLs, for all text that is printed or stored."""

import re

_PART = r"""[^\s"'`<>\\]"""
_SECRET_PARAMETER = (
    r"[\w.-]{0,30}?(?:pass(?:word|wd)?|pwd|secret|token|credentials?|signature|[_-]key|apikey"
    r"|accesskey|accountkey|authkey)|key|sig|auth|appid|code"
)
_PLACES = (
    # `user:password@`, where the password may hold `/` and `@`; `host:8080/a@b` has none
    rf"""://[^\s"'`<>\\/:@]{{0,200}}:(?!\d{{1,5}}[/?])({_PART}{{1,500}})@""",
    # Outside HTTP, a lone name before `@` is an Airflow connection or a user.
    r"https?://([\w.~%+=-]{1,500})@",
    rf"""[?&;](?:{_SECRET_PARAMETER})=([^\s"'`<>\\&;#]+)""",
    # Webhooks and bots, whose path is their key
    rf"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com)/({_PART}+)",
    r"api\.telegram\.org/(?:file/)?bot([\w:-]+)",
)
_SECRET = re.compile("|".join(_PLACES), re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|\{\{.*|%(?:\(\w+\))?s|\$[A-Z_]+|\ufffc")


def masked(text: str) -> str:
    """The text keeps its length, so columns stay right."""
    lower = text.lower()
    if "://" in text or "=" in text or ".com/" in lower or ".org/" in lower:
        return _SECRET.sub(_hidden, text)
    return text


def _hidden(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    text = match.string
    if _PLACEHOLDER.fullmatch(text, start, end):
        return match[0]
    return text[match.start() : start] + "*" * (end - start) + text[end : match.end()]
