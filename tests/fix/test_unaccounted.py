"""Uses of a result, an argument or a returned object that no `load` can reach.

Each case of the fixture must be declined, because of its line that is marked `# why`.
"""

import pytest

from tests.fix.harness import COUNT, FETCH, FIXTURES, changes_in, dag_file, heavy, line_at
from tests.fix.harness import make_project as project

PIECES = (FIXTURES / "unaccounted.txt").read_text().split("# case: ")[1:]
CASES = dict(piece.split("\n", 1) for piece in PIECES)


def source_of(code):
    usual = (
        each for each in (FETCH, COUNT) if each.split("\n")[2].partition("(")[0] + "(" not in code
    )
    return dag_file(*usual, code)


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    files = {f"dags/{name}.py": source_of(code) for name, code in CASES.items()}
    return changes_in(project(tmp_path_factory.mktemp("unaccounted"), files))


@pytest.mark.parametrize("case", CASES)
def test_is_declined(changes, case):
    in_dags = (each for each in heavy(changes) if each.dag_id)
    (finding,) = (each for each in in_dags if each.span.path.endswith(f"/{case}.py"))
    assert not finding.fix.available
    assert finding.fix.span.path == finding.span.path
    assert line_at(finding.fix.span).endswith("# why"), finding.fix
    assert finding.fix.step
