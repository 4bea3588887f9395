"""Sharing modules and calls saves work, and changes no fact."""

import random
from collections import Counter

import pytest

from tests.analysis.projects import HELPERS, project, rendered
from tests.support.files import write
from xcomlint.dags.analyse import Analyser
from xcomlint.interp.interpreter import Interpreter
from xcomlint.interp.sharing import calls
from xcomlint.source.disk import Disk, Question
from xcomlint.source.sources import Sources

FLOW = """
from airflow import DAG
from airflow.operators.empty import EmptyOperator
{imports}
with DAG("d"):
    [EmptyOperator(task_id=name) for name in NAMES]
"""


@pytest.fixture
def blocks_run(monkeypatch):
    """How often each module and function was really followed, by its file or name."""
    counts, run_block = Counter(), Interpreter.run_block

    def counted(it, statements):
        if statements and statements is getattr(holder := statements[0].parent, "body", None):
            name = getattr(holder, "name", None)
            counts[holder.file.rpartition("/")[2] if name == "" else name] += 1
        return run_block(it, statements)

    monkeypatch.setattr(Interpreter, "run_block", counted)
    return counts


def facts_of(root, entries, **options):
    analyser = Analyser(Sources(str(root), Disk()), **options)
    return [analyser.analyse(str(root / entry), (2,)) for entry in entries]


def task_ids(facts):
    return [task.task_id for dag in facts.dags for task in dag.tasks]


@pytest.mark.parametrize("seed", range(2))
def test_sharing_changes_no_fact(tmp_path, monkeypatch, blocks_run, seed):
    monkeypatch.setattr(calls, "_SHARE_FOR_TRYING", 1000)  # compare even the shortest calls
    rng, saved = random.Random(seed), Counter()
    for _ in range(2):
        files = rendered(project(rng))
        write(tmp_path, files)
        entries = ["dag_0.py", "dag_1.py", "helpers.py", "dag_2.py", "dag_0.py"]
        blocks_run.clear()
        expected = facts_of(tmp_path, entries, sharing=False)
        saved.update(blocks_run)
        blocks_run.clear()
        assert facts_of(tmp_path, entries) == expected, files
        saved.subtract(blocks_run)
    assert saved["state.py"] > 0
    assert sum(saved[f"helper_{number}"] for number in range(HELPERS)) > 0


@pytest.mark.parametrize(
    "change",
    ["names.NAMES.append('b')", "names.NAMES = ['a', 'b']", "names.add('b')", "import plugin"],
)
def test_one_file_does_not_see_what_another_did_to_a_module(tmp_path, blocks_run, change):
    files = {
        "names.py": "NAMES = ['a']\nadd = NAMES.append",
        "plugin.py": "import names\nnames.add('b')",
        "copied.py": "import names\nNAMES = list(names.NAMES)",
        "changes.py": FLOW.format(imports=f"import names\n{change}\nfrom copied import NAMES"),
        "plain.py": FLOW.format(imports="from copied import NAMES"),
    }
    write(tmp_path, files)
    found = facts_of(tmp_path, ["changes.py", "plain.py"] * 2)
    assert list(map(task_ids, found)) == [["a", "b"], ["a"]] * 2
    assert blocks_run["names.py"] == 1


def test_a_shared_module_imports_what_each_entry_file_would(tmp_path):
    flow = FLOW.format(imports="from shared import NAMES")
    files = {
        "shared.py": "from inner import NAMES",
        "inner.py": "from local import NAMES",
        "one/local.py": "NAMES = ['a']",
        "two/local.py": "NAMES = ['b']",
    }
    write(tmp_path, files | {"one/flow.py": flow, "two/flow.py": flow})
    found = facts_of(tmp_path, ["one/flow.py", "two/flow.py"])
    assert list(map(task_ids, found)) == [["a"], ["b"]]
    assert str(tmp_path / "one/local.py") not in found[1].files


def test_an_effect_counts_though_the_first_importer_already_had_it(tmp_path):
    block = "import vendor\nwith vendor.pipeline():\n    pass\n"
    task = "from airflow.operators.empty import EmptyOperator\nEmptyOperator(task_id='a')"
    files = {"one.py": f"{block}import shared\n{task}", "two.py": f"import shared\n{task}"}
    write(tmp_path, files | {"shared.py": block})
    assert facts_of(tmp_path, files) == facts_of(tmp_path, files, sharing=False)


def test_modules_that_import_each_other_are_shared_together(tmp_path, blocks_run):
    files = {
        "kit/__init__.py": "FIRST = 'a'\nfrom kit.names import NAMES",
        "kit/names.py": "import kit\nNAMES = [kit.FIRST]",
        "flow.py": FLOW.format(imports="from kit import NAMES"),
    }
    write(tmp_path, files)
    assert list(map(task_ids, facts_of(tmp_path, ["flow.py"] * 2))) == [["a"], ["a"]]
    assert blocks_run["names.py"] == 1


@pytest.mark.parametrize(
    ("changed", "text"), [("names.json", '["b"]'), ("loaded.py", "NAMES = ['b']")]
)
def test_a_changed_file_is_noticed_and_the_rest_is_kept(tmp_path, blocks_run, changed, text):
    files = {
        "names.json": '["a"]',
        "loaded.py": "import json\nNAMES = json.load(open('names.json'))",
        "other.py": "LIMIT = 1",
        "flow.py": FLOW.format(imports="import other\nfrom loaded import NAMES"),
    }
    write(tmp_path, files)
    sources = Sources(str(tmp_path), Disk())
    analyser, entry, path = Analyser(sources), str(tmp_path / "flow.py"), str(tmp_path / changed)
    first = analyser.analyse(entry, None)
    assert analyser.analyse(entry, None).inputs == first.inputs
    assert path in first.files

    write(tmp_path, {changed: text})
    sources.disk.forget(path)
    sources.forget({Question.CONTENT + path})
    assert task_ids(analyser.analyse(entry, None)) == ["b"]
    assert (blocks_run["loaded.py"], blocks_run["other.py"]) == (2, 1)


TASKS = """
import requests
from airflow import DAG
from airflow.decorators import task
from airflow.models import BaseOperator
NAME = "b"
{code}
with DAG("d"):
    for name in ("a", NAME, "c", "config", "e"):
        {make}
"""


@pytest.fixture
def follow(tmp_path, monkeypatch, blocks_run):
    """Gives a DAG's tasks, and how often `work` was followed for them."""
    monkeypatch.setattr(calls, "_SHARE_FOR_TRYING", 1000)

    def follow(code, make="task(work)(name)", counted="work"):
        write(tmp_path, {"flow.py": TASKS.format(code=code, make=make)})
        expected = facts_of(tmp_path, ["flow.py"], sharing=False)
        blocks_run.clear()
        assert facts_of(tmp_path, ["flow.py"]) == expected
        return expected[0].dags[0].tasks, blocks_run[counted]

    return follow


def test_a_call_that_only_passes_a_string_on_is_shared_with_any_other(follow):
    code = "def work(name):\n    print(name)\n    return f'load_{name}' + '!'"
    tasks, runs = follow(code, "BaseOperator(task_id=work(name))")
    assert [each.task_id for each in tasks][-2:] == ["load_config!", "load_e!"]
    assert runs == 2  # the first earns the time for comparing


@pytest.mark.parametrize(
    "body",
    [
        "return open(f'/data/{name}.json').read()",
        "return {name: 1}",
        "return 1 if name == 'c' else 'one'",
        "return helper(name + '.json')",
    ],
)
def test_a_call_that_looks_at_a_string_is_followed_for_each(follow, body):
    code = f"def helper(path):\n    return open(path).read()\ndef work(name):\n    {body}"
    tasks, runs = follow(code)
    assert len({each.pushes[0].content for each in tasks}) > 1
    assert runs == 5


@pytest.mark.parametrize("header", ["def work(name):", "def work(name, NAME=NAME):"])
def test_a_global_is_not_taken_for_the_argument_that_it_also_was(follow, header):
    tasks, _ = follow(f"{header}\n    return name + NAME", "BaseOperator(task_id=work(name))")
    assert [each.task_id for each in tasks] == ["ab", "bb", "cb", "configb", "eb"]


def test_each_task_that_shares_a_call_has_its_reads(follow):
    code = "def make():\n    return {'id': 1}\ndef work(name, row):\n    print(name, row['idd'])"
    tasks, runs = follow(code, "task(work)(name, task(make)())")
    reads = [read.name for each in tasks for pull in each.pulls for read in pull.reads]
    assert reads == ["idd"] * 5
    assert runs == 2


def test_a_call_that_asks_for_the_context_gets_that_of_its_own_task(follow):
    code = """
from airflow.operators.python import get_current_context
def work():
    return get_current_context()["ti"].task_id + "_next"
"""
    tasks, runs = follow(code, "task.branch(task_id=name)(work)()")
    assert tasks[-1].choices[0].targets[0].name == "e_next"
    assert runs == 3  # the second shows that it needs the context


def test_an_operator_that_uses_its_ids_is_shared(follow):
    code = """
class Pick(BaseOperator):
    def execute(self, context):
        self.log.info(context["dag"].dag_id)
        return self.task_id + context["ti"].task_id
"""
    tasks, runs = follow(code, "Pick(task_id=name)", counted="execute")
    assert [len(each.pushes) for each in tasks] == [1] * 5
    assert runs == 2
