"""The other files that a verdict depends on, so that it is the same whichever paths are named."""

from collections.abc import Sequence

from xcomlint.engine.analysis import Analysis
from xcomlint.model.finding import Category, Finding
from xcomlint.model.names import HOLE


def bearing_on(analysis: Analysis, findings: Sequence[Finding]) -> set[str]:
    """Files that may share the code of the findings, or read what their DAGs push."""
    findings = [each for each in findings if each.category is not Category.FILE]
    files = {finding.span.path for finding in findings}
    files.update(note.span.path for finding in findings for note in finding.related)
    if any(finding.category is Category.PAYLOAD for finding in findings):
        files |= analysis.index.pulling_from({dag.dag_id for dag in analysis.flow.dags})
    if any(finding.category is Category.HABIT for finding in findings):
        tasks = (task for dag in analysis.flow.dags for task in dag.tasks)
        files |= _naming(analysis, {use.name for task in tasks for use in task.variables})
    return analysis.index.users(files)


def sharing_traffic(analysis: Analysis) -> set[str]:
    """Files that may use a function that pushes bulk data or pulls: a fix moves them together."""
    tasks = [
        task
        for dag in analysis.flow.dags
        if any(push.content.payload for task in dag.tasks for push in task.pushes)
        for task in dag.tasks
    ]
    functions = [pull.function for task in tasks for pull in task.pulls]
    functions += [push.function for task in tasks for push in task.pushes if push.content.payload]
    return analysis.index.users(function.path for function in functions if function)


def _naming(analysis: Analysis, names: set[str]) -> set[str]:
    longest_parts = (max(name.split(HOLE), key=len) for name in names)
    return analysis.index.containing(part.encode(errors="ignore") for part in longest_parts if part)
