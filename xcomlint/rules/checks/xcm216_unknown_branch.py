"""A branch returns an id that the DAG lacks.

A branch may return the full id of a task or a task group, a list of them, or `None`. Anything else
fails the branch, and only on the run that takes that way. Inside a task group an id needs the
group's prefix. The rule also reads `choose_branch`, and `follow_task_ids_if_true` and `_if_false`.

Bad:

```python
@task.branch
def pick_lane():
    return "fast"

@task
def fast_lane():
    print("fast")

with DAG("lanes"):
    pick_lane() >> fast_lane()
```

Good:

```python
@task.branch
def pick_lane():
    return "fast_lane"

@task
def fast_lane():
    print("fast")

with DAG("lanes"):
    pick_lane() >> fast_lane()
```
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xcomlint.model.choices import Target
from xcomlint.model.dag import Task
from xcomlint.model.finding import Correction, Finding, use_in
from xcomlint.model.links import Links
from xcomlint.model.names import display, is_known, may_match
from xcomlint.model.span import Span
from xcomlint.model.spelling import is_near_miss, nearest
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.reporting import defined_here
from xcomlint.rules.wording import listed, quoted

CODE = "XCM216"


class Chosen(NamedTuple):
    links: Links
    task: Task
    target: Target


def check(project: ProjectModel) -> Iterator[Finding]:
    sites: dict[Span, list[Chosen]] = defaultdict(list)
    for links in project.graphs:
        for task in links.dag.tasks:
            for choice in task.choices:
                sites[choice.span] += [Chosen(links, task, each) for each in choice.targets]
    for span, site in sites.items():
        # Shared code may return an id only for those branches whose DAG has it.
        sound = {each.target.name for each in site if _exists(each)}
        faulty = [
            each
            for each in site
            if _is_wrong(each) and (each.target.name not in sound or _is_only_way(each))
        ]
        if faulty:
            yield _finding(span, faulty, sound)


def _exists(chosen: Chosen) -> bool:
    links, _, target = chosen
    groups = (group for group in links.dag.groups if may_match(target.name, group))
    return not target.no_id and bool(links.tasks_named(target.name) or any(groups))


def _is_wrong(chosen: Chosen) -> bool:
    links, _, target = chosen
    if target.no_id or _exists(chosen):
        return bool(target.no_id)
    is_proven = not (target.filtered or links.may_be_unseen(target.name))
    return not links.dag.unused_code and (is_proven or _is_slip(chosen))


def _is_slip(chosen: Chosen) -> bool:
    """Whether the id is so near a child's that no unseen task is likely to have it."""
    links, branch, target = chosen
    # If the branch also names that child, this id is no misspelling of it.
    named = {each.name for choice in branch.choices for each in choice.targets}
    children = (each.task_id for each in links.children(branch) if each.task_id not in named)
    return is_known(target.name) and any(
        is_known(child) and (is_near_miss(target.name, child) or child.endswith(f".{target.name}"))
        for child in children
    )


def _is_only_way(chosen: Chosen) -> bool:
    return chosen.target.certain and len(chosen.task.choices) == 1


def _finding(span: Span, faulty: list[Chosen], sound: set[str]) -> Finding:
    links, task, target = faulty[0]
    branch = f"branch {quoted(task.task_id)}"
    finding = Finding(
        CODE,
        span,
        f"{branch} returns {target.no_id}, which is not the id of a task, so the branch fails",
        "return the id of the task or group to run, a list of ids, or None to skip them all",
        label="chosen here",
        related=(defined_here(task),),
        uses=tuple(dict.fromkeys(use_in(each.links.dag, each.task) for each in faulty)),
    )
    if target.no_id:
        return finding
    own = [each for each in faulty if each.task is task and not each.target.no_id]
    message = (
        f"{branch} returns {listed(each.target.name for each in own)}, but DAG "
        f"{quoted(links.dag.dag_id)} has no such task or group, so the branch fails"
    )
    guesses = {each.target: meant for each in own if (meant := _meant(each))}
    children = [each.task_id for each in links.children(task)]
    suggestion = finding.suggestion
    if guesses:
        suggestion = f"did you mean {listed(guesses.values())}?"
    elif children:
        suggestion = f"return {listed(children, 'or')}, or None to skip all that follows"
    corrections = (
        Correction(wrong.literal, meant)
        for wrong, meant in guesses.items()
        if wrong.literal and wrong.literal.text == wrong.name not in sound and is_known(meant)
    )
    return finding._replace(message=message, suggestion=suggestion, corrections=tuple(corrections))


def _meant(chosen: Chosen) -> str | None:
    """The id that was meant: with its group's prefix, of the function of that name, or respelt."""
    links, branch, target = chosen
    others = [each for each in links.dag.tasks if each is not branch]
    for tasks in (links.children(branch), others):
        groups = [g for g in links.dag.groups if any(t.group == g for t in tasks)]
        ids = [*(each.task_id for each in tasks), *groups]
        spellings = {each.function_name: each.task_id for each in tasks if each.function_name}
        spellings |= {each.rpartition(".")[2]: each for each in ids}
        spellings |= {display(each): each for each in ids}
        if close := nearest(display(target.name), spellings):
            return spellings[close]
        if len(begun := [each for each in ids if target.name and target.name in each]) == 1:
            return begun[0]
    return None
