"""Comments, aliases and layout change no finding, in projects with shared modules and state."""

import ast
import io
import random
import tokenize

import pytest

from tests.analysis.projects import ALIASES, project, rendered
from tests.support.files import write
from xcomlint.dags.analyse import Analyser
from xcomlint.model.facts import merge
from xcomlint.rules import run_rules
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

COMMENTS = [
    "filled by the task below", "given is a number", "if not given: the task_id is wrong",
    "calls ti.xcom_pull(task_ids='first') and ti.xcom_push(", "global state, see IDS.append(x)",
    "an Operator of this DAG( >> a Sensor", "Variable.set and get_current_context", "locals",
    "python_callable for @task", "render the Template with jinja", "return rows", "def execute(",
]  # fmt: skip


def findings(root, files):
    write(root, files)
    analyser = Analyser(Sources(str(root), Disk()))
    facts = [analyser.analyse(str(root / name), (2,)) for name in files]
    assert not any(each.problems for each in facts)
    found = run_rules(merge(facts))
    return sorted(str((each.span.path, each.code, each.task_id, each.key)) for each in found)


def commented(rng, text):
    return "".join(f"{line}  # {rng.choice(COMMENTS)}\n" for line in text.split("\n"))


def spread_out(text):
    tokens = tokenize.generate_tokens(io.StringIO(ast.unparse(ast.parse(text))).readline)
    return tokenize.untokenize(
        (each.type, each.string + "\n" * 20 * (each.string == "(")) for each in tokens
    )


@pytest.mark.parametrize("seed", range(3))
def test_spelling_changes_no_finding(tmp_path, seed):
    rng = random.Random(seed)
    templates = project(rng, dag_files=2)
    files = rendered(templates)
    expected = findings(tmp_path, files)
    assert expected
    assert findings(tmp_path, rendered(templates, ALIASES)) == expected, files
    for change in (lambda text: commented(rng, text), spread_out):
        changed = {name: change(text) for name, text in files.items()}
        assert findings(tmp_path, changed) == expected, changed
