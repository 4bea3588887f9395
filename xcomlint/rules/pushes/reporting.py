"""What every finding about a pushed value has in common."""

from xcomlint.model.dag import PushVia
from xcomlint.model.finding import Finding
from xcomlint.model.grouping import grouped
from xcomlint.model.index import PullUse, PushUse
from xcomlint.model.names import RETURN_KEY
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.wording import listed, quoted, tasks_do


def pushed(uses: list[PushUse], what: str) -> str:
    """The start of a message: "task `extract` returns a DataFrame"."""
    links, task, push = uses[0]
    returns = push.via is PushVia.RETURN
    if links.dag.unused_code:
        subject = f"{quoted(task.task_id)} {'returns' if returns else 'pushes'}"
    else:
        subject = tasks_do((use.task.task_id for use in uses), "return" if returns else "push")
    keys = list(dict.fromkeys(use.push.key for use in uses))
    under = "" if keys == [RETURN_KEY] else f" under key{'s' * (len(keys) > 1)} {listed(keys)}"
    return f"{subject} {what}{under}"


def readers_of(project: ProjectModel, uses: list[PushUse]) -> list[PullUse]:
    return [reader for use in uses for reader in project.readers(use)]


def push_finding(finding: Finding, uses: list[PushUse], readers: list[PullUse]) -> Finding:
    """The finding, with its uses and the places where the value is read."""
    places = grouped((reader.pull.span, reader.task.task_id) for reader in readers)
    pulls = [Note(span, f"pulled by {listed(places[span])}") for span in sorted(places)]
    return finding._replace(
        label="pushed here",
        related=(*finding.related, *pulls),
        uses=tuple(each.use for each in uses),
    )
