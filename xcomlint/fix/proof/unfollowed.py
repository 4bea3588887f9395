"""The reads that the analysis saw no task make: a rewrite needs every reader that there may be."""

from collections.abc import Iterator

from astroid import nodes

from xcomlint.catalog.load import built_in_words
from xcomlint.fix.code.reads import SIGNS, WrittenRead, reads_in
from xcomlint.fix.code.syntax import (
    DEFS,
    ancestors,
    attributes_in,
    contains,
    function_of,
    path_of,
    strings_in,
)
from xcomlint.fix.code.word_index import WordIndex
from xcomlint.fix.edits import DeclinedError
from xcomlint.fix.proof.evidence import Evidence, asked_once
from xcomlint.model.dag import PullVia
from xcomlint.model.index import TaskUse
from xcomlint.model.links import Links
from xcomlint.model.names import HOLE, is_known, may_match
from xcomlint.model.span import Span
from xcomlint.source.queries import called_name, calls, decorators_of, find_all
from xcomlint.source.tree import Node, once_per_node, span_of

# A read that is given these names neither the DAG nor the task.
_FINDS_ITS_SOURCE = ("source_task_instance", "source_dag_id")
_LOOKUPS = ("get_task_instance", "get_task_instances", "query", "TaskInstance")


@asked_once
def reads_within_reach(evidence: Evidence, links: Links) -> list[WrittenRead]:
    """In code that the DAG may run."""
    siblings = tuple(evidence.dags_by_file[links.dag.path])
    reach = evidence.reach(links)
    reads = [
        read
        for tree in evidence.files.trees_spelling(reach, *SIGNS)
        for read in reads_in(tree)
        if not _is_followed(evidence, read, siblings) or _may_get_other_ids(evidence, read)
        if _may_run(evidence, links, read.node)
    ]
    return reads + [
        read
        for tree in evidence.files.trees_spelling(_loaded_by_name(evidence, reach), *SIGNS)
        for read in reads_in(tree)
        if not _is_followed(evidence, read, siblings)
    ]


def reads_from_afar(evidence: Evidence, producer: TaskUse) -> Iterator[WrittenRead]:
    """In other code, a read counts only if something leads it to this DAG or task."""
    dag_id, task_id = producer.dag.dag_id, producer.task.task_id
    for problem in evidence.model.flow.problems:  # it may hand the ids to a helper that pulls
        path = problem.span.path
        if all(evidence.files.spells(path, f'"{n}"', f"'{n}'") for n in (dag_id, task_id)):
            evidence.files.tree(path)
    yield from _reads_for_every_task(evidence)
    # A file that does not parse may hold any read; the others must spell the DAG or the task.
    spelt = filter(None, (name.partition(HOLE)[0] for name in (dag_id, task_id)))
    paths = {path for name in (*spelt, *_FINDS_ITS_SOURCE) for path in _far_readers(evidence, name)}
    for path in sorted(paths.union(_broken_files(evidence))):
        if not evidence.files.spells(path, dag_id, "dag_id", *_FINDS_ITS_SOURCE):
            continue
        tree = evidence.files.tree(path)
        for read in reads_in(tree):
            if _is_aimed(evidence, read, producer) and not _is_followed_anywhere(evidence, read):
                yield read


def reads_in_tests(evidence: Evidence, producer: TaskUse) -> Iterator[WrittenRead]:
    for tree in _tests_running(evidence, producer.links):
        yield from (
            r for r in reads_in(tree) if may_match(r.address.dag_id or HOLE, producer.dag.dag_id)
        )


@asked_once
def _reads_for_every_task(evidence: Evidence) -> list[WrittenRead]:
    """Airflow calls listeners and cluster policies, though no DAG imports them."""
    names = built_in_words().airflow_hooks.patterns
    files = evidence.files
    trees = map(files.tree, (p for p in _xcom_code(evidence) if files.spells(p, *names)))
    hooks = (each for tree in trees for each in find_all(tree, *DEFS))
    used = (f for f in hooks if {f.name, *map(called_name, decorators_of(f))} & set(names))
    return [read for tree in dict.fromkeys(f.root() for f in used) for read in reads_in(tree)]


@asked_once
def _tests_running(evidence: Evidence, links: Links) -> list[Node]:
    files, dag = evidence.files, links.dag
    tests = _xcom_tests(evidence)

    def names_dag(path: str) -> bool:
        texts = _texts_in(files.tree(path)) if files.spells(path, dag.dag_id) else ()
        return any(dag.dag_id in text for text in texts)

    near = (path for path in tests if names_dag(path) or dag.path in files.reached_from([path]))
    return [
        tree
        for tree in map(files.tree, near)
        if calls(tree, *built_in_words().task_runners.patterns)
    ]


@asked_once
def _xcom_files(evidence: Evidence) -> list[str]:
    return [p for p in evidence.project.imports.files if evidence.files.spells(p, "xcom", "XCom")]


@asked_once
def _xcom_tests(evidence: Evidence) -> list[str]:
    return list(filter(evidence.is_test, _xcom_files(evidence)))


@asked_once
def _xcom_code(evidence: Evidence) -> list[str]:
    return [path for path in _xcom_files(evidence) if not evidence.is_test(path)]


@asked_once
def _broken_files(evidence: Evidence) -> set[str]:
    return {each.span.path for each in evidence.model.flow.problems} & {*_xcom_code(evidence)}


@asked_once
def _xcom_words(evidence: Evidence) -> WordIndex:
    return WordIndex({path: evidence.project.disk.bytes_of(path) for path in _xcom_code(evidence)})


@asked_once
def _far_readers(evidence: Evidence, name: str) -> list[str]:
    """The files that spell the name, and have a read that may be of another DAG."""
    paths = (p for p in _xcom_words(evidence).may_hold(name) if evidence.files.spells(p, name))
    return [path for path in paths if _may_read_far(evidence, path)]


@asked_once
def _may_read_far(evidence: Evidence, path: str) -> bool:
    try:
        tree = evidence.files.tree(path)
    except DeclinedError:
        return True
    if evidence.files.spells(path, *_LOOKUPS, *_FINDS_ITS_SOURCE):
        return True
    return any(read.address.dag_id is not None for read in reads_in(tree))


def _is_aimed(evidence: Evidence, read: WrittenRead, producer: TaskUse) -> bool:
    address, dag_id = read.address, producer.dag.dag_id
    names_task = producer.task.task_id in address.task_ids
    if address.dag_id is not None:
        return may_match(address.dag_id, dag_id) and (address.dag_id != HOLE or names_task)
    # The task instance that it is called on, or the query, may be one of that DAG's.
    function = function_of(read.node)
    if function is None or path_of(read.node) in evidence.reach(producer.links):
        return False
    names_dag = calls(function, *_LOOKUPS) and dag_id in _texts_in(read.node.root())
    return names_dag or bool(attributes_in(function, _FINDS_ITS_SOURCE[0]))


@once_per_node
def _texts_in(tree: Node) -> set[str]:
    return {each.value for each in strings_in(tree)}


def _is_followed_anywhere(evidence: Evidence, read: WrittenRead) -> bool:
    """A pull that may name another DAG is then among the model's readers."""
    uses = evidence.model.pull_sites.get(span_of(read.node), ())
    if read.address.dag_id is None:
        return False
    return bool(uses) or _is_followed(evidence, read, tuple(evidence.model.graphs))


def _is_followed(evidence: Evidence, read: WrittenRead, graphs: tuple[Links, ...]) -> bool:
    span = span_of(read.node)
    if type(read.node) is nodes.Call:
        return any(use.links in graphs for use in evidence.model.pull_sites.get(span, ()))
    templates = _templates_in(evidence, graphs).get(span.path, ())
    return any(contains(span, each) or contains(each, span) for each in templates)


@asked_once
def _templates_in(evidence: Evidence, graphs: tuple[Links, ...]) -> dict[str, set[Span]]:
    found: dict[str, set[Span]] = {}
    for pull in (pull for links in graphs for task in links.dag.tasks for pull in task.pulls):
        if pull.via is PullVia.TEMPLATE:
            found.setdefault(pull.span.path, set()).add(pull.span)
    return found


def _may_get_other_ids(evidence: Evidence, read: WrittenRead) -> bool:
    """A helper may also be called where the analysis did not go: a macro, a dead branch."""
    helper, address = function_of(read.node), read.address
    if helper is None or all(map(is_known, (*address.task_ids, address.key))):
        return False
    return type(read.node) is nodes.Call and not evidence.tasks_running(helper)


def _may_run(evidence: Evidence, links: Links, node: Node) -> bool:
    """Whether a chain of names leads from the DAG's file, or from a task's code, to the node."""
    pending, seen = [node], set()
    for place in pending:
        *_, (module, statement) = ancestors(place)
        match statement:
            case nodes.Assign(targets=[nodes.AssignName(name=name)]):
                pass
            case _ if isinstance(statement, (*DEFS, nodes.ClassDef)):
                name = statement.name
            case _:
                return True
        is_in_task = any(each.links is links for each in evidence.tasks_around(place))
        if is_in_task or path_of(place) == links.dag.path:
            return True
        if statement not in seen:
            seen.add(statement)
            reach = evidence.reach(links)
            pending += evidence.references.to(module, name, reach)
            pending += evidence.references.to_namespace(module, reach)
    return False


def _loaded_by_name(evidence: Evidence, reach: list[str]) -> list[str]:
    """The modules that code in reach may import by a name that it works out."""
    graph = evidence.project.imports
    if set(reach).isdisjoint(graph.loading_any):
        return []
    paths = (p for p in graph.files if not evidence.is_dag_file(p) and not evidence.is_test(p))
    return [path for path in paths if path not in reach]
