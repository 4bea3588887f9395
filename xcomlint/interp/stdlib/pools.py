"""Thread and process pools, whose work is followed as if it were done in place."""

from xcomlint.interp.machine import Implementation, Machine
from xcomlint.interp.special import Special
from xcomlint.interp.stdlib.builtins import mapped
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.kinds import PLAIN, Value


class _Future(Special):
    def __init__(self, value: Value) -> None:
        self.value = value

    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        return self.value if name == "result" else PLAIN


class _Pool(Special):
    def call_method(self, it: Machine, name: str, args: Args) -> Value:
        if name in ("map", "imap", "imap_unordered"):
            return it.collect(it.iterate(mapped(it, args), args.node))
        if name == "submit":
            return _Future(it.call(args.first, args.without_first()))
        return PLAIN


POOLS: dict[str, Implementation] = {
    "concurrent.futures.ThreadPoolExecutor": lambda it, args: _Pool(),
    "concurrent.futures.ProcessPoolExecutor": lambda it, args: _Pool(),
    "concurrent.futures.as_completed": lambda it, args: args.first,
    "multiprocessing.Pool": lambda it, args: _Pool(),
    "multiprocessing.pool.ThreadPool": lambda it, args: _Pool(),
}
