"""Turns the pushes and pulls of a DAG into XCom edges, the ones that lead nowhere included."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xcomlint.graph.xcom import Xcom, fields_read
from xcomlint.model.dag import Pull, Push, PushVia, Task
from xcomlint.model.grouping import grouped
from xcomlint.model.links import Link, Links
from xcomlint.model.names import HOLE, RETURN_KEY, display, is_known

# A pull that fits more pushes than this gets one edge, from a stand-in for them all.
_MOST_CANDIDATES = 4

_Edges = dict[tuple[str, str, str | None], Xcom]  # of one reader: by producer, key and `outside`


class _Source(NamedTuple):
    producer: str
    key: str
    pushes: tuple[Push, ...] = ()
    outside: str | None = None
    uncertainty: str | None = None


def xcoms_of(links: Links) -> list[Xcom]:
    traffic = _Traffic(links)
    return [*traffic.pulled(), *traffic.unread()]


class _Traffic:
    def __init__(self, links: Links) -> None:
        self.dag = links.dag
        self.links = links
        self._read: set[tuple[str, str]] = set()
        self._resolved: dict[tuple[str | None, str | None], list[_Source]] = {}

    def pulled(self) -> Iterator[Xcom]:
        for task in self.dag.tasks:
            xcoms: _Edges = {}
            for pull in task.pulls:
                for producer, key, pushes, outside, uncertainty in self._sources(task, pull):
                    new = Xcom(producer, task.task_id, key, outside, uncertainty, list(pushes))
                    xcom = xcoms.setdefault((producer, key, outside), new)
                    xcom.uncertainty = xcom.uncertainty and uncertainty
                    xcom.pulls.append(pull)
            for whole in list(xcoms.values()):
                self._add_keys_taken_from(whole, xcoms)
            yield from xcoms.values()

    def unread(self) -> Iterator[Xcom]:
        for task in self.dag.tasks:
            for key, pushes in grouped((push.key, push) for push in task.pushes).items():
                # The return itself stands for the keys of a dict that is not known.
                is_real = not all(map(_is_unknown_output, pushes))
                if is_real and (task.task_id, key) not in self._read:
                    yield Xcom(task.task_id, None, key, pushes=pushes)

    def _add_keys_taken_from(self, whole: Xcom, xcoms: _Edges) -> None:
        """A reader that takes a field from a `multiple_outputs` dict relies on that key."""
        if whole.outside or whole.key != RETURN_KEY:
            return
        pushes = self.links.by_id[whole.producer].pushes
        outputs = grouped((push.key, push) for push in pushes if push.via is PushVia.OUTPUT_KEY)
        for key in (each for each in whole.fields_read if each in outputs):
            pulls = [pull for pull in whole.pulls if key in fields_read([pull])]
            edge = Xcom(whole.producer, whole.consumer, key, pushes=outputs[key], pulls=pulls)
            edge.through_dict = True
            xcoms.setdefault((whole.producer, key, None), edge)
            whole.fields_with_edges.add(key)
            self._read.add((whole.producer, key))

    def _sources(self, consumer: Task, pull: Pull) -> Iterator[_Source]:
        key = HOLE if pull.key is None else pull.key
        own = consumer.task_id if self.dag.airflow_major == 3 else None
        for name in (own,) if pull.task_ids is None else pull.task_ids:
            if pull.unrendered:
                yield _Source(name or HOLE, key, outside="template is never rendered")
            elif pull.dag_id is not None:
                yield _Source(name or HOLE, key, outside=f"in DAG {display(pull.dag_id)}")
            else:
                # Remembered, as one helper's pull can serve every task and fit every task.
                if (name, pull.key) not in self._resolved:
                    self._resolved[name, pull.key] = self._resolve(consumer, pull, name, key)
                yield from self._resolved[name, pull.key]

    def _resolve(self, consumer: Task, pull: Pull, name: str | None, key: str) -> list[_Source]:
        single = pull._replace(task_ids=None if name is None else (name,))
        links = list(self.links.sources(consumer, single))
        # A row that has the very key is what the pull means, whatever else might fit.
        exact = {link.producer.task_id for link in links if link.push.key == pull.key}
        links = [
            each
            for each in links
            if each.push.key == pull.key or each.producer.task_id not in exact
        ]
        found = grouped(((each.producer.task_id, each.push.key), each.push) for each in links)
        self._read.update(found)
        if not found:
            return [self._miss(name, key)]
        certain = all(link.certain for link in links)
        certain |= name is None and len(found) == 1 and is_known(key)
        uncertainty = None if certain else _uncertainty(name, key, links)
        if len(found) > _MOST_CANDIDATES:
            pushes = [push for pushes in found.values() for push in pushes]
            heavy = {push.span: push for push in pushes if push.content.payload}
            outside = f"any of {len(found):,} pushes"
            return [_Source(name or HOLE, key, tuple(heavy.values()), outside, uncertainty)]
        return [
            _Source(
                producer, key if is_known(key) else pushed, tuple(pushes), uncertainty=uncertainty
            )
            for (producer, pushed), pushes in found.items()
        ]

    def _miss(self, name: str | None, key: str) -> _Source:
        """The source of a pull that reads no known push."""
        if name is None:
            return _Source(
                HOLE, key, outside="any task", uncertainty="no push of this key was seen"
            )
        named = self.links.tasks_named(name)
        if len(named) > 1:
            outside = f"any of {len(named):,} tasks"
            return _Source(name, key, outside=outside, uncertainty=_uncertainty(name, key))
        if named:
            unseen = named[0].unseen_pushes
            return _Source(named[0].task_id, key, uncertainty=unseen.text if unseen else None)
        if self.dag.more_tasks:
            uncertainty = "the task may be in a part of the DAG that is unknown"
            return _Source(name, key, outside="task not seen", uncertainty=uncertainty)
        return _Source(name, key, outside="no such task")


def _uncertainty(name: str | None, key: str, links: Sequence[Link] = ()) -> str:
    if name is None:
        return "the pull names no task"
    if not is_known(name):
        return "the task id is known only at run time"
    if not is_known(key):
        return "the key is known only at run time"
    if all(link.producer.task_id != name for link in links):
        return "the producer's id is known only at run time"
    if all(_is_unknown_output(link.push) for link in links):
        return "the keys of the dict that the producer returns are not known"
    return "the producer computes its key at run time"


def _is_unknown_output(push: Push) -> bool:
    return push.via is PushVia.OUTPUT_KEY and push.key == HOLE
