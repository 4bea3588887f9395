"""The interpreter's state, and the operations through which its parts reach each other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from xcomlint import limits
from xcomlint.catalog.tables import Catalog
from xcomlint.interp.host import Host, Watcher
from xcomlint.interp.sharing.recording import Recorder, SharedModule
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import join_all, present
from xcomlint.interp.values.kinds import (
    PLAIN,
    Data,
    Function,
    Items,
    Map,
    Module,
    Scope,
    Seq,
    Str,
    Value,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.facts import Problem
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources
from xcomlint.source.tree import Node

# The ways in which a statement may end, as bits.
NEXT, RETURN, BREAK, CONTINUE, RAISE = 1, 2, 4, 8, 16

T = TypeVar("T")

Flags = dict[str, Value | None]
"""The variables that an `except` or `finally` tests, with all the values that they have held."""


class OutOfStepsError(Exception):
    def __init__(self, node: Node) -> None:
        self.node = node


class Returned(NamedTuple):
    """What a call gave."""

    value: Value
    statements: list[tuple[Node, Value]]  # each `return` that was reached, with its value


class WaitingBlock(NamedTuple):
    """The block of a `with`, which a function under `@contextmanager` runs at its `yield`."""

    call: Node
    run: Callable[[Value], None]


class Frame:
    """One running function or module."""

    __slots__ = (
        "at_yield",
        "function",
        "loop_exits",
        "module",
        "outer_names",
        "region",
        "returns",
        "scope",
        "try_flags",
        "waiting_block",
        "yielded",
    )

    def __init__(self, scope: Scope, module: Module, function: Function | None = None) -> None:
        self.scope = scope
        self.region = scope.region
        self.module = module
        self.function = function
        self.returns: list[tuple[Node, Value]] = []
        self.yielded: Seq | None = None
        self.waiting_block: WaitingBlock | None = None  # of a `with` in this frame
        self.at_yield: Callable[[Value], None] | None = None  # runs that of the caller
        self.outer_names: dict[str, Scope] = {}  # declared global or nonlocal
        self.loop_exits: list[tuple[int, dict[str, Value]]] = []  # the variables at each jump
        self.try_flags: list[Flags] = []  # of each open `try`


class Machine(ABC):
    """One machine reads many entry files in turn. It keeps only what they can share."""

    host: Host

    def __init__(self, sources: Sources, catalog: Catalog, max_items: int, sharing: bool) -> None:
        self._sources = sources
        self.catalog = catalog
        self.max_items = max_items
        self.sharing = sharing
        self.recorder = Recorder()
        self.shared_modules: dict[tuple[str, str], SharedModule] = {}  # by path and name
        self.externals: dict[str, Value] = {}
        self.region = self.outermost = Region(conditional=False)

    @property
    def sources(self) -> Sources:
        """Code that is to be shared must reach the files through `recorder.ask`."""
        self.recorder.give_up()
        return self._sources

    def ask_disk(self, question: Callable[[Disk, str], T], path: str) -> T:
        return self.recorder.ask(question, self._sources.disk, path)

    def text_of_file(self, path: str) -> str | None:
        return self.recorder.ask(self._sources.text, path)

    def start(self, entry: str) -> None:
        """Forget the entry file before this one."""
        self.entry = entry
        self.roots = self.sources.roots_of(entry)
        self.modules: dict[str, Module] = {}
        self.problems: list[Problem] = []
        self.called: dict[Node, int] = {}  # how often each `def` and `class` was called
        self._called_in_file = self.called
        self.last_returns: dict[Node, Returned | None] = {}  # of the `def`s that the host put here
        self.too_long: set[Node] = set()  # helpers that used up the steps of a task
        self.import_steps = 0  # spent on shared modules

        # The state of the running code.
        module = Module("", entry, self.outermost)
        self.frame = Frame(module.scope, module)
        self.callers: list[Frame] = []
        self.region = self.outermost
        self.steps_left = limits.PARSE_STEPS
        self.in_task = False  # following a task's code, not the top level of a file
        self.possible_errors = 0  # the operations so far that might have raised
        self.changed_constants = 0  # in fields so far; a loop that changes one needs another turn
        self.guessing = 0  # above zero while trying one option of several
        self.guarded = 0  # above zero inside a `try`
        self.watcher: Watcher | None = None

    def step(self, node: Node, count: int = 1) -> None:
        self.steps_left -= count
        if self.steps_left < 0:
            raise OutOfStepsError(node)

    def count_call(self, definition: Node) -> None:
        self.called[definition] = self.called.get(definition, 0) + 1
        if recording := self.recorder.current:
            recording.called[definition] = recording.called.get(definition, 0) + 1
            recording.depth = max(recording.depth, len(self.callers))

    @contextmanager
    def counting_apart(self) -> Iterator[dict[Node, int]]:
        """Count the block's calls by themselves, and add them to the file's afterwards."""
        outer, self.called = self.called, {}
        yield self.called
        for definition, count in self.called.items():
            self._called_in_file[definition] = self._called_in_file.get(definition, 0) + count
        self.called = outer

    def renew_steps(self) -> None:
        """Another file is about to be read, which may take as much work as the entry file."""
        self.steps_left = max(self.steps_left, limits.PARSE_STEPS)

    def note_possible_error(self) -> None:
        self.possible_errors += 1

    def report_to(self, watcher: Watcher) -> None:
        """Tell the watcher what the rest of the running task does with values."""
        self.watcher = watcher

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """As inside a `try`: an error here need not fail the code."""
        self.guarded += 1
        try:
            yield
        finally:
            self.guarded -= 1

    @contextmanager
    def trying_options(self) -> Iterator[None]:
        """The block tries what a value may be, so an error in it need not happen in a run."""
        self.guessing += 1
        try:
            yield
        finally:
            self.guessing -= 1

    @contextmanager
    def new_task(self, steps: int) -> Iterator[None]:
        """Set aside what is running, to follow a task's code from its start."""
        self.recorder.give_up()
        saved = self.callers, self.steps_left, self.watcher
        with self.apart(self.modules.get(self.entry, self.frame.module)):
            self.callers, self.steps_left, self.watcher = [], steps, None
            self.region, self.in_task = Region(self.outermost, conditional=False), True
            try:
                yield
            finally:
                self.callers, self.steps_left, self.watcher = saved

    @contextmanager
    def apart(self, module: Module) -> Iterator[None]:
        """Run at a module's top level, whatever conditions and `try` blocks are open."""
        saved = self.frame, self.region, self.in_task, self.guessing, self.guarded
        counts = self.possible_errors, self.changed_constants
        self.callers.append(self.frame)
        self.frame, self.region = Frame(module.scope, module), self.outermost
        self.in_task, self.guessing, self.guarded = False, 0, 0
        try:
            yield
        finally:
            self.callers.pop()
            self.frame, self.region, self.in_task, self.guessing, self.guarded = saved
            self.possible_errors, self.changed_constants = counts

    @contextmanager
    def back_in_caller(self, region: Region, guarded: int) -> Iterator[None]:
        """Suspend the running function, as a `yield` does."""
        saved = self.frame, self.region, self.guarded
        caller = self.callers.pop()
        self.frame, self.region, self.guarded = caller, region, guarded
        try:
            yield
        finally:
            self.callers.append(caller)
            self.frame, self.region, self.guarded = saved

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Come back to this place even if the code runs into a limit."""
        saved = self.frame, self.region
        try:
            yield
        finally:
            self.frame, self.region = saved

    def maybe(self, node: Node, action: Callable[[], T]) -> T:
        """Do something that may or may not happen."""
        outer, self.region = self.region, Region(self.region, node)
        try:
            return action()
        finally:
            self.region = outer

    def each(self, value: Value, node: Node, action: Callable[[Value], Value | None]) -> Value:
        """Apply an operation to every option that it would not fail on."""
        options = present(value)
        outer = self.region
        self.guessing += 1
        try:
            results = []
            for option in options:
                self.step(node)
                if len(options) > 1:
                    self.region = Region(outer, node, conditional=False)
                results.append(action(option) or PLAIN)
            return join_all(results, PLAIN)
        finally:
            self.guessing -= 1
            self.region = outer

    def settled(self, container: Seq | Map) -> bool:
        """Whether no earlier turn of a loop can have changed the container unseen."""
        if container.region is self.region or getattr(container, "kind", "") == "tuple":
            return True
        return not any(region.repeats for region in self.region.beyond(container.region))

    def new_list(self, items: Iterable[Value], kind: str = "list") -> Seq:
        return Seq(kind, list(items), self.region)

    def collect(self, items: Items, kind: str = "list", node: Node = None) -> Seq:
        seq = Seq(kind, list(items.certain), self.region, node)
        seq.rest, seq.open, seq.bulk = items.rest, items.open, items.bulk
        seq.least = 0 if kind == "set" else items.least
        return seq

    def small(self, node: Node, type_name: str = "scalar") -> Data:
        return Data(self.catalog.type(type_name), node, small=True)

    @abstractmethod
    def evaluate(self, node: Node) -> Value: ...

    @abstractmethod
    def run_block(self, statements: list[Node]) -> int: ...

    @abstractmethod
    def assign(self, target: Node, value: Value) -> None: ...

    @abstractmethod
    def call(self, callee: Value, args: Args) -> Value: ...

    @abstractmethod
    def call_method(self, receiver: Value, name: str, args: Args) -> Value: ...

    @abstractmethod
    def attribute(self, value: Value, name: str, node: Node) -> Value: ...

    @abstractmethod
    def item(self, value: Value, index: Value, node: Node) -> Value: ...

    @abstractmethod
    def iterate(self, value: Value, node: Node) -> Items: ...

    @abstractmethod
    def truth(self, value: Value, node: Node) -> bool | None: ...

    @abstractmethod
    def text_of(self, value: Value, node: Node) -> Str: ...

    @abstractmethod
    def external(self, name: str) -> Value: ...


Implementation = Callable[[Machine, Args], Value | None]
"""A library function that we implement. When it gives None, the catalogue decides."""
