"""The names and filters that a task's templates can use."""

from typing import NamedTuple

from xcomlint.catalog.interfaces import interfaces
from xcomlint.dags.export.schedules import is_started_by_assets
from xcomlint.dags.state import TaskState
from xcomlint.dags.world import World
from xcomlint.interp.api import find_in_class
from xcomlint.interp.values.joins import present
from xcomlint.interp.values.kinds import NONE, External, Map, Value
from xcomlint.model.dag import Runs


class Vocabulary(NamedTuple):
    names: frozenset[str] | None  # None, here and below, when there may be any
    filters: frozenset[str] | None


def vocabulary_of(world: World, task: TaskState, field: str) -> Vocabulary | None:
    """None where the DAG may change Jinja's very syntax."""
    from jinja2.defaults import DEFAULT_NAMESPACE
    from jinja2.filters import FILTERS

    dag, words = task.dag, world.it.catalog.words
    settings = dag.keywords if dag else {}
    options = _keys(settings.get("jinja_environment_kwargs"))
    if options is None or not all(name in words.layout_options for name in options):
        return None
    unseen_dag = dag is None or dag is world.stand_in or dag.unseen_settings
    own_rendering = world.it.catalog.words.rendering_methods.patterns
    renders = task.instance and any(find_in_class(task.instance.cls, n) for n in own_rendering)
    if unseen_dag or renders or task.foreign or world.major == 1:
        return Vocabulary(None, None)
    macros, filters = (_keys(settings.get(f"user_defined_{x}")) for x in ("macros", "filters"))
    # The command that a function returns is rendered with that function's keyword arguments.
    own = _keys(task.keywords.get("op_kwargs")) if task.runs is Runs.COMMAND else set()
    if filters is not None:
        filters |= {*FILTERS, *words.template_filters.patterns}
    names = None
    if macros is not None and own is not None and field != "map_index_template":
        names = macros | own | {*DEFAULT_NAMESPACE, *words.template_names.patterns}
        for each in interfaces(world.major):
            given = each.given(by_assets=is_started_by_assets(world, task)) - {"templates_dict"}
            names |= each.context if world.in_callback else given
    strict = _is_strict(settings.get("template_undefined"))
    return Vocabulary(
        frozenset(names) if names and strict else None, frozenset(filters) if filters else None
    )


def _is_strict(undefined: Value | None) -> bool:
    return not undefined or (type(undefined) is External and "StrictUndefined" in undefined.name)


def _keys(value: Value | None) -> set[str] | None:
    """All the keys that an optional dict may have, or None if some are unknown."""
    mappings = present(value or NONE)
    if not all(type(each) is Map and each.rest is None for each in mappings):
        return None
    return {str(key) for each in mappings if type(each) is Map for key in each.entries}
