"""What makes a finding the same finding after its lines have moved or been reformatted."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from xcomlint.model.finding import Finding, Use
from xcomlint.model.names import display
from xcomlint.model.span import Span
from xcomlint.source.definitions import definitions_in
from xcomlint.source.sources import Sources
from xcomlint.source.text import decode_lines

_STRING_OR_COMMENT = re.compile(
    r"""(?:\b[rbuf]{1,2})?(("{3}|'{3}).*?\2|(["'])(?:\\.|[^\\\n])*?\3)|#[^\n]*""", re.I | re.S
)


class Identity(NamedTuple):
    """Baseline files store these, so how each field is made must never change."""

    path: str  # relative, with forward slashes
    code: str
    dag: str
    task: str
    function: str  # the functions and classes around the site
    source: str  # a hash of the site's words; no text, since a site may hold a secret


class Places:
    """Gives identities with paths relative to `base`, and reads each file once."""

    def __init__(self, base: str, sources: Sources) -> None:
        self._base = base
        self._lines = cache(lambda path: decode_lines(sources.disk.bytes_of(path), path))
        self._definitions = cache(lambda path: definitions_in(path, sources))

    def identity(self, finding: Finding) -> Identity:
        """That of the finding's first use."""
        span = finding.span
        return Identity(
            os.path.relpath(span.path, self._base).replace(os.sep, "/"),
            finding.code,
            *names_of(finding.uses[0] if finding.uses else Use(None, None)),
            ".".join(each.name for each in self._definitions(span.path) if span.line in each.lines),
            _words_hash(self._lines(span.path), span),
        )


def names_of(use: Use) -> tuple[str, str]:
    return display(use.dag_id or ""), display(use.task_id or "")


def of_use(identity: Identity, use: Use) -> Identity:
    dag, task = names_of(use)
    return identity._replace(dag=dag, task=task)


def fingerprints_of(findings: Iterable[Finding], sources: Sources) -> list[str]:
    """For CI systems, which merge findings with equal fingerprints."""
    seen: Counter[Identity] = Counter()
    fingerprints = []
    for identity in map(Places(os.getcwd(), sources).identity, findings):
        seen[identity] += 1
        fingerprints.append(_digest(ascii((*identity, seen[identity])).encode()))
    return fingerprints


def _words_hash(lines: list[str], span: Span) -> str:
    """Formatters change spaces, quotes, brackets and commas, but not the words."""
    site = lines[span.line - 1 : span.end_line] or [""]
    site[-1] = site[-1][: span.end_column - 1]
    site[0] = site[0][span.column - 1 :]
    text = _STRING_OR_COMMENT.sub(lambda match: match[1] or "", "\n".join(site))
    return _digest(re.sub(r"\W+", "", text).encode())[:12]


def _digest(data: bytes) -> str:
    """Baselines and CI systems store these, so the hash must never change."""
    return blake2b(data, digest_size=12).hexdigest()
