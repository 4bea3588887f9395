"""What task code gets from a template that is one expression on a pulled value."""

import copy

from xcomlint.dags.state import PullRecord
from xcomlint.dags.world import World
from xcomlint.dags.xcom.python_reads import watcher_of
from xcomlint.dags.xcom.value_types import kinds_of, type_as_read
from xcomlint.dags.xcom.watching import Origin, is_json_text
from xcomlint.interp.values.joins import join, present
from xcomlint.interp.values.kinds import PLAIN, Data, Str, Value
from xcomlint.model.names import HOLE
from xcomlint.model.value_type import TEXTS


def rendered_value(
    world: World, value: Value, records: list[PullRecord], native: bool | None
) -> Value:
    """`native` is the DAG's `render_template_as_native_obj`."""
    watcher = watcher_of(world)
    by_tojson = type(value) is Data and is_json_text(value) and not watcher.watches(value)
    before = getattr(value, "packed", value) if by_tojson else value
    is_text = not set(TEXTS).isdisjoint(kinds_of(value))
    if native is not False:
        # Native rendering parses text that looks like a Python literal.
        return join(before, PLAIN) if is_text or native is None else value
    text = _text_of(value)
    origins = watcher.origins(before) or [Origin(each.reads) for each in records if not is_text]
    if len(origins) == 1:
        watcher.add(text, origins[0]._replace(rendered_from=type_as_read(before, fields=False)))
    return text


def _text_of(value: Value) -> Value:
    """JSON text stays what it is, and so still knows what it encodes."""
    found = present(value)
    if len(found) == 1 and type(found[0]) is Data and is_json_text(found[0]):
        return copy.copy(found[0])
    return Str(HOLE, None, (value,))
