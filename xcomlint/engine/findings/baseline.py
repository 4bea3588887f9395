"""Findings that a team has accepted for now. Each entry excuses one fault in one task."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from xcomlint.config import ConfigError
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.discovery.roots import marked_root
from xcomlint.engine.findings.baseline_file import Entry, as_text, read_entries
from xcomlint.engine.findings.identity import Identity, Places, names_of, of_use
from xcomlint.model.finding import Finding
from xcomlint.model.grouping import grouped
from xcomlint.model.names import HOLE, display, may_match
from xcomlint.rules.wording import listed

K = TypeVar("K")

Faults = dict[tuple[int, str, str], Identity]
"""By the finding's position, and the DAG and task that have its fault."""


class Comparison(NamedTuple):
    new: list[Finding]
    excused: int
    stale: list[Identity]


class Baseline:
    def __init__(self, path: str, analysis: Analysis, *, must_exist: bool = True) -> None:
        self.path = path
        self._disk = analysis.disk
        self._base = marked_root(os.path.dirname(path), self._disk) or analysis.config.root
        self._places = Places(self._base, analysis.project.sources)
        self._exists = bool(self._disk.kind_of(path))
        if must_exist and not self._exists:
            raise ConfigError(f"there is no baseline {path}; make one with --write-baseline")
        self.entries = read_entries(path, self._disk) if self._exists else []

    def compare(self, analysis: Analysis, findings: Sequence[Finding]) -> Comparison:
        faults, unused = self._match(analysis, findings)
        stale = [entry.identity for entry in unused if self._was_checked(analysis, entry)]
        indexes = sorted({index for index, _, _ in faults})
        new = [_narrowed(findings[index], index, faults) for index in indexes]
        return Comparison(new, len(findings) - len(new), stale)

    def record(self, analysis: Analysis, findings: Sequence[Finding]) -> None:
        """Entries for files or rules that this run did not check are kept."""
        _, unused = self._match(analysis, findings)
        kept = [entry for entry in unused if not self._was_checked(analysis, entry)]
        if not analysis.is_whole:  # a wrapper's entry also serves the tasks of other files
            wrappers = self._wrapper_sites(findings).keys()
            kept += [e for e in self.entries if e not in kept and _wrapper_key(e) in wrappers]
        self.entries = kept + [Entry(each) for each in self._faults(findings).values()]

    def save(self) -> None:
        from xcomlint.fix.write import FileChange, WriteError, write_changes

        before = self._disk.read_whole(self.path) if self._exists else None
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            write_changes([FileChange(self.path, before, as_text(self.entries).encode())])
        except (OSError, WriteError) as error:
            raise ConfigError(f"the baseline was not saved: {error}") from None

    def _faults(self, findings: Sequence[Finding]) -> Faults:
        faults = {}
        for index, finding in enumerate(findings):
            first = self._places.identity(finding)
            for each in [of_use(first, use) for use in finding.uses] or [first]:
                faults[index, each.dag, each.task] = each
        return faults

    def _match(self, analysis: Analysis, findings: Sequence[Finding]) -> tuple[Faults, list[Entry]]:
        """The faults that no entry excuses, and the entries left over."""
        faults = self._faults(findings)
        unused = self._match_sites(findings, faults)
        single = [entry for entry in self.entries if not entry.whole_site]
        single = self._pair_moved(faults, _pair(faults, single, lambda each: each))
        single = [entry for entry in single if not _excuse_now_known(faults, entry.identity)]
        if faults and single:
            # A DAG or task that was renamed takes its entry along. One that is still there,
            # with its fault mended, does not pass its entry to a new one.
            analysis.include(analysis.index.entries)
            tasks = {
                (display(dag.dag_id), display(task.task_id))
                for dag in analysis.flow.dags
                for task in dag.tasks
            }
            gone = [
                e
                for e in single
                if e.identity.dag and (e.identity.dag, e.identity.task) not in tasks
            ]
            single = [entry for entry in single if entry not in gone] + _pair(faults, gone, _site)
        return faults, sorted(unused + single)

    def _match_sites(self, findings: Sequence[Finding], faults: Faults) -> list[Entry]:
        """Let the entries for whole sites excuse their faults; return those that excuse none."""
        entries = [entry for entry in self.entries if entry.whole_site]
        if not entries:
            return []
        sites = {index: self._places.identity(each) for index, each in enumerate(findings)}
        entries = _pair(sites, _pair(sites, entries, lambda each: each), _site)
        entries = self._pair_moved(sites, entries)
        for fault in [each for each in faults if each[0] not in sites]:
            del faults[fault]
        # Version 1 has the tasks of a team's decorator under the wrapper's `return`.
        wrappers = self._wrapper_sites(findings)
        for entry in entries:
            for fault in wrappers.get(_wrapper_key(entry), ()):
                faults.pop(fault, None)
        return [entry for entry in entries if _wrapper_key(entry) not in wrappers]

    def _wrapper_sites(self, findings: Sequence[Finding]) -> dict[Hashable, Faults]:
        sites: dict[Hashable, Faults] = defaultdict(dict)
        for index, finding in enumerate(findings):
            for use in finding.uses:
                for span in use.wrapper_returns:
                    each = of_use(self._places.identity(finding._replace(span=span)), use)
                    sites[_wrapper_key(Entry(each, True))][index, each.dag, each.task] = each
        return dict(sites)

    def _pair_moved(self, found: dict[K, Identity], entries: list[Entry]) -> list[Entry]:
        """Pair the entries whose file is gone with faults in other files."""
        moved = [entry for entry in entries if not self._disk.kind_of(self._located(entry))]
        stayed = [entry for entry in entries if self._disk.kind_of(self._located(entry))]
        moved = _pair(found, moved, lambda each: each._replace(path=""))
        # A DAG that is named after its file changes its id with it.
        moved = _pair(found, moved, lambda each: each._replace(path="", dag=_dag_less_file(each)))
        return stayed + moved

    def _was_checked(self, analysis: Analysis, entry: Entry) -> bool:
        path = self._located(entry)
        owned = analysis.project.owns(path) and path not in analysis.project.failures
        return owned and analysis.is_named(path) and analysis.config.enables(entry.identity.code)

    def _located(self, entry: Entry) -> str:
        return os.path.normpath(os.path.join(self._base, entry.identity.path))


def _pair(
    found: dict[K, Identity], entries: Iterable[Entry], key: Callable[[Identity], Hashable]
) -> list[Entry]:
    """Take from `found` one item for each entry with its key; return the other entries."""
    waiting = grouped((key(entry.identity), entry) for entry in entries)
    for item, identity in list(found.items()):
        if waiting.get(key(identity)):
            waiting[key(identity)].pop()
            del found[item]
    return [entry for same in waiting.values() for entry in same]


def _excuse_now_known(faults: Faults, entry: Identity) -> bool:
    """An entry for `load_*` stood for all the tasks whose ids have since become known."""
    dag, task = (name.replace("*", HOLE) for name in (entry.dag, entry.task))
    covered = [
        fault
        for fault, each in (faults.items() if HOLE in dag + task else ())
        if _site(each) == _site(entry) and may_match(dag, each.dag) and may_match(task, each.task)
    ]
    for fault in covered:
        del faults[fault]
    return bool(covered)


def _site(identity: Identity) -> Identity:
    return identity._replace(dag="", task="")


def _wrapper_key(entry: Entry) -> Hashable:
    """One code stood for all the tasks of a wrapper, whichever kind of data each returned."""
    identity = entry.identity
    return entry.whole_site, _site(identity)._replace(code=identity.code[:4])


def _dag_less_file(identity: Identity) -> str:
    stem = os.path.splitext(os.path.basename(identity.path))[0]
    return identity.dag.replace(stem, "/")


def _narrowed(finding: Finding, index: int, faults: Faults) -> Finding:
    """The finding, with only the uses that the baseline does not excuse."""
    uses = tuple(use for use in finding.uses if (index, *names_of(use)) in faults)
    if len(uses) == len(finding.uses):
        return finding
    tasks = listed(".".join(filter(None, (use.dag_id, use.task_id))) for use in uses)
    note = f"new in {tasks}; the baseline excuses this code only in its earlier tasks"
    return finding._replace(uses=uses, notes=(note, *finding.notes))
