"""The server in dag-factory's YAML."""

import jinja2
import pytest
import yaml

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="session")]

NAME = "dags/nightly.yml"
LOADER = (
    "from dagfactory import load_yaml_dags  # for Airflow\nload_yaml_dags(globals_dict=globals())"
)
YAML = """\
nightly:
  tasks:
    dump:
      operator: airflow.operators.bash.BashOperator
      bash_command: date
    upload:
      operator: airflow.operators.bash.BashOperator
      dependencies: [dump]
      bash_command: """


async def with_command(editor, command):
    editor.write({"dags/load.py": LOADER, NAME: YAML + "date\n"})
    await editor.type(NAME, f"{YAML}{command}\n")


async def test_a_typo_is_found_and_mended(editor):
    await with_command(editor, "\"echo 😀 {{ ti.xcom_pull('dumps¦') }}\"")
    assert editor.codes == [(NAME, "XCM201")]
    await editor.apply((await editor.actions())[0].edit)
    assert editor.codes == []
    await editor.point(NAME, "'du¦mp'")
    assert [name for name, _ in await editor.definitions()] == [NAME]


async def test_completion_in_an_open_string(editor):
    await with_command(editor, "\"echo {{ ti.xcom_pull('¦")
    assert list(await editor.completions()) == ["dump", "upload"]


@pytest.mark.parametrize("value", ['"{}"', "|\n        cd /tmp\n        {}"])
async def test_noqa_leaves_the_command_as_it_is(editor, value):
    def rendered():
        command = yaml.safe_load(editor.text(NAME))["nightly"]["tasks"]["upload"]["bash_command"]
        return jinja2.Template(command).render(ti={"xcom_pull": str})

    await with_command(editor, value.format("echo {{ ti.xcom_pull('zz¦') }}"))
    before = rendered()
    await editor.apply((await editor.actions())[-1].edit)
    assert (editor.codes, rendered()) == ([], before)
