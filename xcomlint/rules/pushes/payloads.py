"""The one judgement behind the XCM1xx rules: a site pushes bulk data."""

from collections.abc import Iterator

from xcomlint import limits
from xcomlint.model.dag import PullVia, PushVia
from xcomlint.model.finding import Finding
from xcomlint.model.index import PushUse, output_keys
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.advice import stop_pushing, store_instead
from xcomlint.rules.pushes.reporting import push_finding, pushed, readers_of
from xcomlint.rules.wording import listed


def heavy_uses(project: ProjectModel, site: list[PushUse]) -> list[PushUse]:
    """The uses of a site that earn a payload finding."""
    return [use for use in site if use.push.content.payload and _does_harm(project, use)]


def payload_findings(project: ProjectModel, code: str, kind: PayloadKind) -> Iterator[Finding]:
    """Findings for the sites where a team's own code pushes this kind of data."""
    for site in project.push_sites.values():
        if uses := heavy_uses(project, site):
            push = uses[0].push
            payload = push.content.payload
            if payload and payload.kind is kind and push.via is not PushVia.OPERATOR:
                yield site_finding(project, code, site, uses)


def site_finding(
    project: ProjectModel, code: str, site: list[PushUse], uses: list[PushUse]
) -> Finding:
    first = uses[0]
    payload = first.push.content.payload
    assert payload is not None
    readers = readers_of(project, uses)
    unread = all(project.is_unread(use) for use in site)
    refused = next(filter(None, map(project.refused_part, uses)), None)
    twice = any(use.task.multiple_outputs and use.push.via is PushVia.RETURN for use in uses)

    message = pushed(uses, payload.description)
    if refused:
        part = "it" if refused.text == payload.description else refused.text
        message += f"; the push will fail, as XCom cannot serialise {part}"
    else:
        message += ": bulk data that is stored in the metadata database"
        message += " twice because of `multiple_outputs`" if twice else ""
    if unread:
        message += "; no task reads it"
    elif readers and not refused:
        message += f" and read by {listed(reader.task.task_id for reader in readers)}"

    notes = []
    if twice:
        keys = [row.key for row in output_keys(first)]
        each = f"each of {listed(keys)}" if len(keys) > 1 else "each key"
        notes.append(f"`multiple_outputs` stores the whole dict, and then {each} again")
    # A change to the site also reaches the readers of its light uses.
    everyone = readers_of(project, site)
    suggestion = stop_pushing(first.push) if unread else store_instead(first, everyone)
    finding = Finding(
        code, first.push.span, message, suggestion, trail=payload.trail, notes=tuple(notes)
    )
    return push_finding(finding, uses, readers)


def _does_harm(project: ProjectModel, use: PushUse) -> bool:
    if project.object_storage:
        return project.refused_part(use) is not None
    payload = use.push.content.payload
    if payload and payload.kind is PayloadKind.NAMES:
        return not _is_fanned_out(project, use, limits.FAN_OUT_TASKS)
    return True


def _is_fanned_out(project: ProjectModel, use: PushUse, hops: int) -> bool:
    """Whether `.expand` uses the names, perhaps after other tasks have filtered them."""
    readers = project.readers(use)
    if any(reader.pull.via is PullVia.EXPAND for reader in readers):
        return True
    onward = (PushUse(links, task, push) for links, task, _ in readers for push in task.pushes)
    return hops > 0 and any(_is_fanned_out(project, each, hops - 1) for each in onward)
