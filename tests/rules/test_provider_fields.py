"""XCM209 and edges, for arguments of the official providers' operators."""

import pytest

from tests.rules.harness import check
from xcomlint.dags.analyse import Analyser
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

START = """
from airflow.providers.docker.operators.docker import DockerOperator

@task
def pick():
    return "/srv"

PULL = "{{ ti.xcom_pull(task_ids='pick') }}"
"""


def upstream_of(folder, task_id):
    (dag,) = Analyser(Sources(str(folder), Disk())).analyse(str(folder / "dag.py"), None).dags
    return next(task.upstream for task in dag.tasks if task.task_id == task_id)


def test_a_result_in_a_plain_argument_makes_no_edge(tmp_path):
    (finding,) = check(
        tmp_path,
        f"""{START}
with DAG("d"):
    folder = pick()
    DockerOperator(task_id="plain", image="i", working_dir=folder)  # expect: XCM209
    DockerOperator(task_id="templated", image=folder)
    DockerOperator(task_id="other_release", image="i", volumes=[folder])
    DockerOperator.partial(task_id="mapped", image="i").expand(working_dir=[folder])
""",
    )
    assert "`XComArg` object" in finding.message and "`working_dir`" in finding.message
    assert upstream_of(tmp_path, "plain") == ()
    for task_id in ("templated", "other_release", "mapped"):
        assert upstream_of(tmp_path, task_id) == ("pick",)


@pytest.mark.parametrize(
    ("change", "expect"),
    [
        ("", "# expect: XCM209"),
        ("DockerOperator.template_fields += ('working_dir',)", ""),
        ("run.template_fields = (*run.template_fields, 'working_dir')", ""),
    ],
)
def test_a_dag_file_can_add_a_field(tmp_path, change, expect):
    check(
        tmp_path,
        f"""{START.rstrip()}  {expect}
with DAG("d"):
    run = DockerOperator(task_id="run", image="i", working_dir=PULL)
    pick() >> run
    {change}
""",
    )


def test_a_subclass_has_its_own_fields_and_those_of_its_base(tmp_path):
    check(
        tmp_path,
        f"""{START}
class Job(DockerOperator):
    template_fields = (*DockerOperator.template_fields, "working_dir")

    def __init__(self, source=None, note=None, **kwargs):
        super().__init__(command=f"load {{source}}", **kwargs)
        self.source, self.note = source, note

with DAG("d"):
    folder = pick()
    Job(task_id="declared", working_dir=folder, volumes=[folder])
    folder >> Job(task_id="built_in", source=PULL)
    Job(task_id="inherited", user=folder)  # expect: XCM209
    Job(task_id="own", note=folder)  # expect: XCM209
""",
    )


def test_an_operator_may_resolve_a_result_itself(tmp_path):
    check(
        tmp_path,
        f"""{START}
class Lazy(BaseOperator):
    def __init__(self, source, **kwargs):
        super().__init__(**kwargs)
        self.source = source

    def execute(self, context):
        print(self.source.resolve(context))

with DAG("d"):
    folder = pick()
    folder >> Lazy(task_id="lazy", source=folder)
""",
    )
