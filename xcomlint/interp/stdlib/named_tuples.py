"""`collections.namedtuple`: a tuple whose items have names."""

from xcomlint.interp.machine import Machine
from xcomlint.interp.special import Special
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import known_text
from xcomlint.interp.values.kinds import PLAIN, Seq, Value


class _TupleClass(Special):
    constant = True

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names

    def call(self, it: Machine, args: Args) -> Value:
        items = [args.get(at, name) or PLAIN for at, name in enumerate(self.names)]
        made = Seq("tuple", items, it.region, args.node)
        made.names = self.names
        return made


def define(it: Machine, args: Args) -> Value | None:
    given = args.get(1, "field_names")
    texts = given.items if type(given) is Seq and given.rest is None else [given]
    if None in (known := list(map(known_text, texts))):
        return None
    return _TupleClass(tuple(" ".join(filter(None, known)).replace(",", " ").split()))
