"""A pull names a task that the DAG does not have.

Airflow raises no error: the pull gives `None`, and the run goes on with it. The usual causes are a
typo, a renamed task, a function's name in place of the task's id, and a missing group prefix, which
is needed even inside the group.

A pull with `dag_id=` is held to that DAG, if the project has it. Where a DAG may have tasks that
cannot be seen, only an id that is a near miss of a known one is reported.

Bad:

```python
@task
def choose():
    return "day=2025-03-01"

@task
def compact(ti=None):
    print(ti.xcom_pull(task_ids="choose"))

with DAG("compaction"), TaskGroup("daily"):
    choose() >> compact()
```

Good:

```python
@task
def choose():
    return "day=2025-03-01"

@task
def compact(ti=None):
    print(ti.xcom_pull(task_ids="daily.choose"))

with DAG("compaction"), TaskGroup("daily"):
    choose() >> compact()
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.model.index import PullUse
from xcomlint.model.span import Note
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pulls.guesses import (
    guess_by_key,
    guess_by_name,
    idle_function,
    is_slip,
    too_late,
)
from xcomlint.rules.pulls.lookups import Lookup, fails_everywhere, lookups_of
from xcomlint.rules.pulls.reporting import (
    Fault,
    corrected,
    defined_here,
    ids_tried,
    is_optional,
    pull_findings,
    pulls,
)
from xcomlint.rules.wording import listed, quoted

CODE = "XCM201"


def check(project: ProjectModel) -> Iterator[Finding]:
    def is_faulty(use: PullUse) -> bool:
        return fails_everywhere(project, use, _finds_no_task)

    def describe(use: PullUse) -> Fault:
        return _describe(lookups_of(project, use)[0])

    misspelt = {
        use.pull.span
        for site in project.pull_sites.values()
        for use in site
        if fails_everywhere(project, use, _has_slip)
    }

    def may_work(use: PullUse) -> bool:
        """A misspelt id in one DAG is unlikely to belong to an unseen task of another."""
        found = (lookup.producers for lookup in lookups_of(project, use))
        return use.pull.span not in misspelt or any(found)

    def is_expected(use: PullUse) -> bool:
        is_stale = not use.pull.has_default and _is_in_own_list(
            use, project.pull_sites[use.pull.span]
        )
        return is_optional(use) and not is_stale

    return pull_findings(
        project, CODE, is_faulty, describe, is_expected=is_expected, may_work=may_work
    )


def _is_in_own_list(use: PullUse, site: list[PullUse]) -> bool:
    """Whether each DAG hands the shared code a list of ids, and another's list has this one too.

    A test for None then allows for a task that was skipped, not for one that the DAG lacks.
    """
    ours = set(ids_tried(use))
    others = (each for each in site if each.links is not use.links)
    lists = (set(ids_tried(each)) for each in others if each.pull.task_ids == use.pull.task_ids)
    return len(ours) > 1 and not use.pull.conditional and any(each != ours for each in lists)


def _has_slip(lookup: Lookup) -> bool:
    return any(is_slip(lookup, name) for name in lookup.names)


def _finds_no_task(lookup: Lookup) -> bool:
    if not (missing := _missing(lookup)):
        return False
    # A default says that the task may be absent, but it does not excuse a misspelling.
    return not lookup.use.pull.has_default or guess_by_name(lookup, missing[0]) is not None


def _missing(lookup: Lookup) -> list[str]:
    return [name for name in lookup.names if lookup.is_absent(name) or is_slip(lookup, name)]


def _describe(lookup: Lookup) -> Fault:
    _, consumer, pull = lookup.use
    dag, missing = lookup.links.dag, _missing(lookup)
    has = "has no" if lookup.is_absent(missing[0]) else "is not seen to have any"
    message = (
        f"{pulls(lookup.use)} from {listed(missing)}, but DAG {quoted(dag.dag_id)} {has} such "
        f"task, so it gets {'no value for it' if pull.many else 'None'}"
    )
    if function := idle_function(lookup, missing[0]):
        name = quoted(function.text)
        remedy = f"make a task of {name}, or pull from the task that took its place"
        there = Note(function.span, f"function {name} is defined here")
        return Fault(f"{message}; {name} is a function that no task of it runs", remedy, (there,))
    if guess := guess_by_name(lookup, missing[0]) or guess_by_key(lookup):
        ids = [task.task_id for task in guess.tasks]
        meant, late = listed(ids, "or"), too_late(lookup, guess.tasks)
        remedy = f"pull from {meant}" + ", and reorder the tasks" * bool(late)
        remedy += f": {guess.reason}" if guess.reason else ""
        edits = () if late else corrected(pull.id_literals, missing[0], *ids)
        related = (defined_here(guess.tasks[0]),)
        return Fault(f"{message}; did you mean {meant}{late}?", remedy, related, edits)
    if not lookup.is_own_dag:
        there = Note(dag.span, f"DAG {quoted(dag.dag_id)} is defined here")
        return Fault(message, f"name a task of {quoted(dag.dag_id)}", (there,))
    upstream = f"; directly upstream: {listed(consumer.upstream)}" if consumer.upstream else ""
    return Fault(message, f"name a task of this DAG, or give `dag_id=` for another's{upstream}")
