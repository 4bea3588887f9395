"""What lets a task run, and the ways in which it can end without success."""

import re

from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.dags.xcom.surroundings import SKIP, caught_errors, raised_name
from xcomlint.dags.xcom.traffic import task_regions
from xcomlint.interp.values.joins import known_text, options
from xcomlint.interp.values.kinds import NONE, TRUE, Str
from xcomlint.model.dag import Runs
from xcomlint.model.outcomes import DEFAULT_RULE, TEARDOWN, Running
from xcomlint.model.reads import ANY_ERROR
from xcomlint.model.span import Note
from xcomlint.source.tree import Node, span_of

_BASH_SKIP_CODE = 99
# Quoted text is matched too, so that a `#` inside it starts no comment.
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(?<!\S)#.*""")
_EXIT = re.compile(r"\bexit ([0-9]{1,3})\b")


def note_raise(world: World, statement: Node) -> None:
    if world.it.in_task:
        name = raised_name(statement)
        caught = {name, ANY_ERROR} & set(caught_errors(task_regions(world), statement))
        world.it.recorder.tell(_note_raise, world, statement, None if caught else name)


def _note_raise(world: World, statement: Node, name: str | None) -> None:
    """`name` is None for an error that the task catches."""
    task = world.task
    assert task is not None
    task.raises += 1
    if name == SKIP:
        task.skips_itself = task.skips_itself or Note(span_of(statement), f"raises `{SKIP}`")
    elif name is not None:
        task.fails_itself = True


def running_of(world: World, task: TaskState) -> Running:
    rule = task.setting("trigger_rule") or Str(DEFAULT_RULE)
    overrides = task.setting("ignore_downstream_trigger_rules") or TRUE
    is_short_circuit = task.facts.runs == Runs.SHORT_CIRCUIT
    return Running(
        trigger_rule=TEARDOWN if task.is_teardown else known_text(rule),
        is_setup=bool(task.is_setup),
        is_sensor=_is_sensor(world, task),
        is_empty=task.operator in world.it.catalog.words.empty_operators,
        skips_itself=task.skips_itself or _skip_by_setting(world, task),
        raises=task.fails_itself or bool(_exit_codes(task) - {0, _BASH_SKIP_CODE}),
        skips_all_below=is_short_circuit and world.it.truth(overrides, task.node) is not False,
    )


def _is_sensor(world: World, task: TaskState) -> bool:
    return task.facts.runs == Runs.SENSOR or task.operator in world.it.catalog.words.sensor_names


def _skip_by_setting(world: World, task: TaskState) -> Note | None:
    def at(field: str, clause: str) -> Note:
        return Note(span_of(task.argument_nodes.get(field, task.node)), clause)

    if _is_sensor(world, task) and world.it.truth(task.setting("soft_fail") or NONE, task.node):
        return at("soft_fail", "gives up, as `soft_fail` lets it")
    if task.keywords.get("skip_on_exit_code", NONE) is not NONE:
        return at("skip_on_exit_code", "ends with its `skip_on_exit_code`")
    if _BASH_SKIP_CODE in _exit_codes(task) and "skip_on_exit_code" not in task.keywords:
        return at("bash_command", f"ends with `exit {_BASH_SKIP_CODE}`")
    return None


def _exit_codes(task: TaskState) -> set[int]:
    """The codes that the task's shell command is written to end with."""
    field = "sql" if task.runs is Runs.COMMAND else "bash_command"  # where `@task.bash` leaves it
    commands = (each.text for each in options(task.rendered.get(field, NONE)) if type(each) is Str)
    scripts = (_COMMENT.sub(r"\1", command) for command in commands if "exit" in command)
    return {int(code) for script in scripts for code in _EXIT.findall(script)}
