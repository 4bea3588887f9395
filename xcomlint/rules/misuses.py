"""Findings for what the analysis saw go wrong on the spot."""

from collections.abc import Iterator, Mapping

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding, Use
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import one_line, quoted


def misuse_findings(
    project: ProjectModel, code: str, texts: Mapping[MisuseKind, tuple[str, str]]
) -> Iterator[Finding]:
    """`texts` has a message, with `{task}` and `{detail}` in it, and a suggestion for each kind."""
    for misuse in project.flow.misuses:
        if misuse.kind in texts:
            message, suggestion = texts[misuse.kind]
            task = f"task {quoted(misuse.task_id)}" if misuse.task_id else "a task"
            yield Finding(
                code,
                misuse.span,
                message.format(task=task, detail=one_line(misuse.detail)),
                one_line(misuse.instead) or suggestion,
                related=misuse.related,
                uses=(Use(misuse.dag_id, misuse.task_id, dag=misuse.dag),),
                corrections=misuse.corrections,
            )
