"""The quick fixes for the findings on the cursor's lines."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from xcomlint.engine.findings.fixing import changes_for
from xcomlint.engine.findings.noqa_comment import noqa_comment
from xcomlint.engine.findings.verdict import Verdict
from xcomlint.engine.live.project import LiveProject
from xcomlint.model.finding import Category, Finding
from xcomlint.server.diagnostics import diagnostic
from xcomlint.server.documents import Editor, Positions
from xcomlint.server.edits import replacing, rewriting

TELL = "xcomlint.tell"
"""The command that shows its argument to the user."""


def quick_fixes(
    project: LiveProject, editor: Editor, path: str, selection: lsp.Range
) -> list[lsp.CodeAction]:
    """By lines alone: some editors count the columns of a request in the wrong unit."""
    project.look_at_disk()  # a fix edits closed files too
    verdict, positions = project.verdict(), Positions(editor, project.disk)
    first, last = selection.start.line + 1, selection.end.line + 1
    actions = []
    for finding in verdict.findings:
        span = finding.span
        if span.path == path and span.line <= last and first <= span.end_line:
            for action in _actions_for(finding, verdict, positions):
                action.kind = lsp.CodeActionKind.QuickFix
                action.diagnostics = [diagnostic(finding, positions)]
                actions.append(action)
    return actions


def _actions_for(
    finding: Finding, verdict: Verdict, positions: Positions
) -> Iterator[lsp.CodeAction]:
    if finding.category is Category.FILE:
        return
    for (span, old), new in finding.corrections:
        # A name with a quote or a backslash would have to be escaped to fit the string.
        if new.isprintable() and not any(mark in new for mark in "'\"\\"):
            yield lsp.CodeAction(
                f'Change "{old}" to "{new}"',
                edit=replacing(span, new, positions),
                is_preferred=len(finding.corrections) == 1,
            )
    if not finding.corrections and (action := _rewrite(finding, verdict, positions)):
        yield action
    if comment := noqa_comment(finding, verdict.analysis.disk):
        title = f"Ignore {finding.code} here with a noqa comment"
        yield lsp.CodeAction(title, edit=replacing(*comment, positions))


def _rewrite(finding: Finding, verdict: Verdict, positions: Positions) -> lsp.CodeAction | None:
    """What `--fix --unsafe-fixes` would do about this one finding, or why it would not."""
    changes = changes_for(verdict.analysis, [finding], unsafe=True)
    status = changes.findings[0].fix
    if status is None:
        return None
    if verdict.analysis.project.failures:
        return _refusal("xcomlint failed on a file that may hold a reader")
    if not status.available:
        return _refusal("\n".join(filter(None, [status.text, status.step])))
    if not changes.fixed:
        return _refusal('set `storage-root = "s3://conn_id@bucket/xcom"` in xcomlint.toml first')
    if not positions.editor.creates_files and any(file.before is None for file in changes.files):
        return _refusal("this editor cannot add a file; run `xcomlint check --fix`")
    return lsp.CodeAction(
        status.text[0].upper() + status.text[1:],
        edit=rewriting(changes.files, positions),
        command=_telling("\n".join(changes.notices)) if changes.notices else None,
    )


def _refusal(reason: str) -> lsp.CodeAction:
    """Editors hide an action that is marked as disabled, and with it the reason."""
    return lsp.CodeAction("Show why xcomlint has no fix", command=_telling(f"No fix: {reason}"))


def _telling(text: str) -> lsp.Command:
    return lsp.Command("Show", TELL, arguments=[text])
