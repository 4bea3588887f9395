"""The parts of the interpreter, put together."""

import os

from xcomlint.interp.host import Host
from xcomlint.interp.machine import Machine
from xcomlint.interp.objects import access, calls, modules, operators
from xcomlint.interp.stdlib import strings
from xcomlint.interp.stdlib.registry import CONSTANTS
from xcomlint.interp.syntax import expressions, statements
from xcomlint.interp.values.joins import constant
from xcomlint.interp.values.kinds import External, Items, Str, Value
from xcomlint.source.tree import Node


class Interpreter(Machine):
    evaluate = expressions.evaluate
    run_block = statements.run_block
    assign = statements.assign
    call = calls.call
    call_method = calls.call_method
    attribute = access.attribute
    item = access.item
    text_of = strings.text_of

    def iterate(self, value: Value, node: Node) -> Items:
        items = access.iterate(self, value, node)
        return self.watcher.iterate(value, items, node) if self.watcher else items

    def truth(self, value: Value, node: Node) -> bool | None:
        if self.watcher:
            self.watcher.truth(value, node)
        return operators.truth(self, value, node)

    def connect(self, host: Host) -> None:
        """Say who gives meaning to the framework's names, before the first entry file."""
        self.host = host

    def read_entry(self) -> None:
        modules.load(self, self.entry, os.path.basename(self.entry).removesuffix(".py"))

    def external(self, name: str) -> Value:
        if (value := self.externals.get(name)) is None:
            known = constant(CONSTANTS[name]) if name in CONSTANTS else self.host.resolve(name)
            if type(known) is Str:
                return Str(known.text)  # a new one each time, as sharing goes by identity
            value = self.externals[name] = known or External(name)
        return value
