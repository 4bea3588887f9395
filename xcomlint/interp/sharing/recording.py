"""Observing what a piece of code depends on, and what it does beyond itself.

While a module or a call is recorded, it reaches the world outside in one of four ways:

- `read` looks up a name that is older than the code;
- `ask` puts any other question, such as where an import leads;
- `tell` has an effect that may be repeated, such as noting an import;
- `give_up` is for all else. Nothing that is running now will be shared.

A recording stands for a new run as long as all its questions get the same answers.
"""

from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from xcomlint.interp.sharing.states import Contents, States, changed, contents_of
from xcomlint.interp.values.kinds import (
    Class,
    Const,
    External,
    Function,
    Module,
    Scope,
    Str,
    Unknown,
    Value,
    next_birth,
)
from xcomlint.source.tree import Node

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

Call = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function of ours with its arguments."""

DEFINITIONS = (Function, Class, Module)
"""What is read from these is recorded name by name, so they count by their identity."""

SHARED = 0
"""The birth of a shared module's scopes and classes: no recording owns them any longer."""


class Answer(NamedTuple):
    value: Any
    owner: Scope | Class | None  # where the name was looked up
    contents: Contents | None  # all that the value held at that moment


class Recording:
    def __init__(self, depth: int) -> None:
        self.born = next_birth()  # scopes and classes that are born later are its own
        self.first_depth = self.depth = depth
        self.steps = 0  # without those of the shared modules that it imported
        self.answers: dict[Call, Answer] = {}
        self.possible_errors = self.changed_constants = 0
        self.effects: list[Call] = []
        self.built: dict[Str, list[Str]] = {}  # each string that it joined, with the pieces
        self.uses_context = False  # the values that the host gives to any code that asks
        self.called: dict[Node, int] = {}
        self.modules: list[Module] = []  # those that it ran, and that are not shared by themselves

    def owns(self, holder: Scope | Class | None) -> bool:
        return holder is not None and holder.born > self.born

    def still_holds(self) -> bool:
        """Whether each question gets the answer that it got."""
        for (question, arguments), (value, _, held) in self.answers.items():
            if question(*arguments) != value or (held and held.states and changed(held.states)):
                return False
        return True

    def changed_nothing(self) -> bool:
        """Whether, at its end, all that it read is still as it found it."""
        return not any(
            (question is _value_of and _value_of(*arguments) is not value)
            or (held and changed(held.states))
            for (question, arguments), (value, _, held) in self.answers.items()
        )

    def outer_objects(self) -> set[Any]:
        """The changeable objects that it read, and did not make."""
        held = (answer.contents for answer in self.answers.values() if answer.contents)
        return {each for contents in held for each in contents.states}

    def made(self, results: Iterable[Any], given: Container[Any]) -> Contents:
        """The objects in its results that it made, and neither was given nor read."""
        outer = self.outer_objects()

        def was_there(each: object) -> bool:
            home = each.scope if isinstance(each, (Function, Module)) else each
            if isinstance(home, (Scope, Class)):
                return not self.owns(home)
            return each in given or each in outer

        return contents_of(results, was_there)

    def add(self, inner: "Recording", depth: int, effects: list[Call] | None = None) -> None:
        """Take in what a call or an import did, which started at this depth."""
        for question, answer in inner.answers.items():
            if question not in self.answers and not self.owns(answer.owner):
                self.answers[question] = answer
        self.effects += inner.effects if effects is None else effects
        self.built |= inner.built
        self.uses_context |= inner.uses_context
        for node, count in inner.called.items():
            self.called[node] = self.called.get(node, 0) + count
        self.depth = max(self.depth, depth + inner.depth - inner.first_depth)
        self.modules += inner.modules


class SharedModule(NamedTuple):
    recording: Recording
    states: States  # of the objects that it made


class Recorder:
    def __init__(self) -> None:
        self.current: Recording | None = None  # the innermost; it is added to the next at its end

    def read(self, holder: Scope | Class, name: str) -> Value | None:
        """Look up a name. Also call this before a write, which the recording then notices."""
        value = holder.names.get(name)
        if (recording := self.current) and holder.born < recording.born:
            question = _value_of, (holder, name)
            if question not in recording.answers:
                recording.answers[question] = Answer(value, holder, _contents(value))
        return value

    def read_default(self, function: Function, name: str) -> Value | None:
        """All calls get the same default, so one call can change it for the next."""
        value = function.defaults.get(name)
        recording = self.current
        if recording and not recording.owns(function.scope) and (held := _contents(value)):
            question = function.defaults.get, (name,)
            recording.answers.setdefault(question, Answer(value, function.scope, held))
        return value

    def imported(self, module: Module, load: Call) -> None:
        if (recording := self.current) and not recording.owns(module.scope):
            recording.answers.setdefault(load, Answer(module, module.scope, None))

    def ask(self, question: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """The question may do as it likes, as it is put again before each replay."""
        recording, self.current = self.current, None
        answer = question(*arguments)
        self.current = recording
        if recording:
            recording.answers.setdefault((question, arguments), Answer(answer, None, None))
        return answer

    def tell(self, effect: Callable[[*Arguments], object], *arguments: *Arguments) -> None:
        """A replay repeats the effect, on the counterparts of the values among its arguments."""
        recording, self.current = self.current, None
        effect(*arguments)
        self.current = recording
        if recording:
            recording.effects.append((effect, arguments))

    def uses_context(self) -> None:
        if self.current:
            self.current.uses_context = True

    def joined(self, text: Str, pieces: list[Str]) -> None:
        """Note that a string was made of others, without a look at their texts."""
        if self.current:
            self.current.built[text] = pieces

    def changes(self, home: Scope) -> None:
        """Note a change to a function that was defined in this scope."""
        if self.current and not self.current.owns(home):
            self.give_up()

    def give_up(self) -> None:
        self.current = None


def _value_of(holder: Scope | Class, name: str) -> Value | None:
    return holder.names.get(name)


def _contents(value: Value | None) -> Contents | None:
    if value is None or isinstance(value, (*DEFINITIONS, Const, External, Unknown)):
        return None
    return contents_of([value], lambda each: isinstance(each, (*DEFINITIONS, Scope)))
