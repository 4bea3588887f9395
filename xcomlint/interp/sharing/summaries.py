"""What one call did, in a form that can be done again to other arguments of the same shape."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from xcomlint.interp.machine import Machine, Returned
from xcomlint.interp.sharing.arguments import Description, Distance, is_opaque
from xcomlint.interp.sharing.recording import DEFINITIONS, Recording
from xcomlint.interp.sharing.replay import replay
from xcomlint.interp.sharing.states import PLACE, States, changed, field_names, state_of
from xcomlint.interp.values.kinds import ORIGIN, TEXT, Str, Value
from xcomlint.interp.values.regions import Region
from xcomlint.source.tree import Node

Fields = dict[str, Any]


class Summary(NamedTuple):
    recording: Recording
    given: list[Value]  # the values in the arguments
    outer: set[Any]  # the changeable objects that it read elsewhere
    distances: dict[Region, Distance]  # to where those, and the scopes that it read, were made
    returned: Returned
    made: list[Value]  # the objects that outlive it
    fields: dict[Value, Fields]  # all fields of `made`, and the changed ones of `given`
    built: dict[Str, list[Str]]  # the strings that outlive it, and hold one that it was given
    places: list[Node] | None  # where the arguments were made, if it copied one of these


def summarised(
    it: Machine, recording: Recording, description: Description, before: States, returned: Returned
) -> Summary | None:
    """`before` has the arguments as the call found them."""
    outer, given = recording.outer_objects(), description.given
    if recording.modules or any(map(is_opaque, outer)) or not recording.changed_nothing():
        return None
    # The shape has what the watcher knows of the arguments, but not of any other value.
    told = {e for _, some in recording.effects for e in some if isinstance(e, Value)} - given.keys()
    if it.watcher and any(map(it.watcher.watches, told)):
        return None
    fields = {each: _changes(each, before[each]) for each in changed(before)}
    made = recording.made([returned.value, returned.statements, *told, *fields.values()], given)
    if any(is_opaque(each) or isinstance(each, DEFINITIONS) for each in made.states):
        return None
    for each, state in made.states.items():
        fields[each] = dict(zip(field_names(type(each)), state, strict=True))
    # A replay puts what it makes into its own region.
    regions = (some["region"] for some in fields.values() if "region" in some)
    if any(map(it.region.beyond, regions)):
        return None
    places = _places(before)
    passes_on = not set(filter(None, places)).isdisjoint(e.get(PLACE) for e in fields.values())
    return Summary(
        recording,
        list(given),
        outer,
        _distances(recording, outer, description),
        returned,
        list(made.states),
        fields,
        _built_from(recording, description.texts, made.texts),
        places if passes_on else None,
    )


def _changes(holder: Value, before: tuple[Any, ...]) -> Fields:
    states = zip(field_names(type(holder)), before, state_of(holder), strict=True)
    return {name: now for name, then, now in states if now != then}


def _places(objects: Iterable[Value]) -> list[Node]:
    return [getattr(each, PLACE, None) for each in objects]


def _distances(
    recording: Recording, outer: set[Any], description: Description
) -> dict[Region, Distance]:
    """A write that changed nothing under a condition may change something outside it."""
    holders = (*outer, *(answer.owner for answer in recording.answers.values()))
    regions = {getattr(each, "region", None) for each in holders}
    return {region: description.distance(region) for region in regions if region}


def _built_from(recording: Recording, given: list[Str], wanted: set[Str]) -> dict[Str, list[Str]]:
    """The joined strings that lead from the given ones to those that are wanted, in order."""
    holding = set(given)
    for text, pieces in recording.built.items():
        if not holding.isdisjoint(pieces):
            holding.add(text)
    for text, pieces in reversed(recording.built.items()):
        if text in wanted:
            wanted.update(pieces)
    needed = holding & wanted
    return {text: pieces for text, pieces in recording.built.items() if text in needed}


def suits(summary: Summary, description: Description) -> bool:
    if summary.places is not None and summary.places != _places(description.objects):
        return False
    if any(description.distance(each) != then for each, then in summary.distances.items()):
        return False
    # An argument that is also a global must be so in both calls.
    return not summary.outer or all(
        then is now or (then not in summary.outer and now not in summary.outer)
        for then, now in zip(summary.given, description.given, strict=True)
    )


def redone(it: Machine, summary: Summary, description: Description) -> Returned:
    """Make the call's objects anew, and change these arguments as it changed its own."""
    counterparts: dict[Any, Any] = {each: object.__new__(type(each)) for each in summary.made}
    counterparts.update(zip(summary.given, description.given, strict=True))

    def now(part: Any) -> Any:
        kind = type(part)
        if kind is list or kind is tuple or kind is set:
            return kind(map(now, part))
        if kind is dict:
            return {now(key): now(each) for key, each in part.items()}
        if kind is Str and part not in counterparts:
            # The caller may have got this very string as an argument, and must not swap it too.
            part.looked_at = TEXT | ORIGIN
            if part.embedded:
                counterparts[part] = Str(part.text, part.origin, now(part.embedded))
        return counterparts.get(part, part) if isinstance(part, Value) else part

    for text, pieces in summary.built.items():
        pieces = now(pieces)
        joined = "".join([each.raw_text for each in pieces])
        counterparts[text] = Str(joined, text.raw_origin, now(text.embedded))
        it.recorder.joined(counterparts[text], pieces)
    for each, fields in summary.fields.items():
        target = counterparts[each]
        for name, field in fields.items():
            setattr(target, name, it.region if type(field) is Region else now(field))
    replay(it, summary.recording, now)
    return Returned(now(summary.returned.value), now(summary.returned.statements))
