"""A class of Airflow's or of another library's, which the project may call or subclass."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, Instance, Value


class LibraryClass(Special):
    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        """A subclass may write `Base.__init__(self, ...)` in place of `super()`."""
        if name == "__init__" and type(instance := args.first) is Instance:
            self.construct_base(it, instance, args.without_first())
        return PLAIN
