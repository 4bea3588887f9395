"""Which of a task's arguments Airflow renders. Only these make an edge or carry a result."""

from xcomlint.catalog.providers import provider_fields
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.values.joins import known_text
from xcomlint.interp.values.kinds import Seq, Str, Value


def is_rendered(world: World, task: TaskState, field: str) -> bool:
    """Where the operator's fields are not known, the argument is taken to be one."""
    is_changed = task.library_class.rpartition(".")[2] in world.changed_operators
    if task.template_fields is not None and not is_changed:
        return field in task.template_fields
    if field in world.it.catalog.words.unrendered_arguments:
        provider = provider_fields(task.library_class)
        return provider is not None and field in provider.templated
    return is_changed or field not in task.plain_fields


def declare_fields(task: TaskState, declared: Value) -> None:
    """Apply a `template_fields` that the project's code sets."""
    names, provider = texts_in(declared), provider_fields(task.library_class)
    is_open = task.template_fields is None
    if names is not None and is_open and provider and provider.templated <= set(names):
        task.plain_fields -= set(names)  # it extends a list that varies by release
    else:
        task.template_fields, task.plain_fields = names, frozenset()


def texts_in(value: Value | None) -> list[str] | None:
    """The strings of a list, or None unless all are known."""
    if type(value) is Str:
        return [value.text]
    if type(value) is not Seq or value.rest:
        return None
    texts = [known_text(each) for each in value.items]
    return None if None in texts else [text or "" for text in texts]
