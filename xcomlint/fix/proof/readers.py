"""Finds everything that may read an XCom row: in the model first, then in the syntax."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from xcomlint.fix.advice import BACKEND_STEP
from xcomlint.fix.code.addresses import Address
from xcomlint.fix.code.reads import WrittenRead
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.proof.evidence import Evidence, asked_once, named
from xcomlint.fix.proof.template_files import reads_in_template_files, template_files
from xcomlint.fix.proof.unfollowed import reads_from_afar, reads_in_tests, reads_within_reach
from xcomlint.model.dag import Pull
from xcomlint.model.index import PullUse, TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.span import Span

_SHOW_THE_CODE = "add that code to the project or to `import-roots`, or " + BACKEND_STEP


class Readers:
    def __init__(self, evidence: Evidence, repaired: Mapping[Span, list[str]]) -> None:
        """`repaired` has the task ids that broken pulls name once they are repaired."""
        self._evidence = evidence
        self._repaired = repaired
        self._by_task: dict[Links, dict[str, list[PullUse]]] = {}

    def of(self, producer: TaskUse, key: str) -> list[PullUse | WrittenRead]:
        """Declines if the DAG may hold a reader that neither search can find."""
        evidence, (links, task) = self._evidence, producer
        _check_fully_seen(evidence, links)
        evidence.files.check_readable(self._empty_files)
        for span, address in reads_in_template_files(evidence, links):
            if address.fits(task.task_id, key):
                step = "read the value in a Python task, and give the template only what it needs"
                raise DeclinedError("a template file reads it", span, step)
        near = self._pulls_by_task(links)
        names = (task.task_id, HOLE) if is_known(task.task_id) else near
        pulls = [use for name in names for use in near.get(name, ())]
        far = (use for use in evidence.model.cross_dag_pulls if not use.links.dag.unused_code)
        pulls += (use for use in far if may_match(use.pull.dag_id or "", links.dag.dag_id))
        reads = [*reads_within_reach(evidence, links), *reads_from_afar(evidence, producer)]
        return [
            *(use for use in pulls if self._address(use.pull).fits(task.task_id, key)),
            *(read for read in reads if read.address.fits(task.task_id, key)),
        ]

    def in_tests(self, producer: TaskUse, key: str) -> list[WrittenRead]:
        reads = reads_in_tests(self._evidence, producer)
        return [read for read in reads if read.address.fits(producer.task.task_id, key)]

    def _address(self, pull: Pull) -> Address:
        # On Airflow 3 a pull without ids reads less, but the version may be about to change.
        task_ids = (HOLE,) if pull.task_ids is None else pull.task_ids
        return Address((*task_ids, *self._repaired.get(pull.span, ())), pull.key or HOLE)

    def _pulls_by_task(self, links: Links) -> dict[str, list[PullUse]]:
        if links not in self._by_task:
            found = self._by_task[links] = defaultdict(list)
            for task in links.dag.tasks:
                for pull in (pull for pull in task.pulls if pull.dag_id is None):
                    names = {n if is_known(n) else HOLE for n in self._address(pull).task_ids}
                    for name in sorted(names):
                        found[name].append(PullUse(links, task, pull))
        return self._by_task[links]

    @cached_property
    def _empty_files(self) -> list[str]:
        project = self._evidence.project
        return [path for path in project.imports.files if not project.disk.bytes_of(path)]


@asked_once
def _check_fully_seen(evidence: Evidence, links: Links) -> None:
    if not links.has_unseen_readers:
        return
    for task in links.dag.tasks:
        note = task.unseen_pulls
        # Such a file is searched for by its name, in all of the project.
        if note and not (task.lacks_only_templates and template_files(evidence, links)):
            reason = f"{named(task)} may read it unseen: {note.text}"
            raise DeclinedError(reason, note.span, _SHOW_THE_CODE)
    # Other gaps, such as an edge or a part of an id, hide no reader.
    for gap in links.dag.gaps[-1:] if links.dag.more_tasks else ():
        reason = f"the DAG may have readers that are not known: {gap.text}"
        raise DeclinedError(reason, gap.span, _SHOW_THE_CODE)
