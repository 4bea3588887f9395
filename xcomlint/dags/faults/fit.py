"""Whether the arguments of a call fit the parameters of its function."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from astroid import nodes

from xcomlint.catalog.interfaces import Parameters
from xcomlint.interp.values.arguments import Args
from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Correction
from xcomlint.model.span import Literal
from xcomlint.model.spelling import nearest_identifier
from xcomlint.source.literals import literal_of
from xcomlint.source.queries import find_all
from xcomlint.source.tree import Node, span_of


class Misfit(NamedTuple):
    detail: str  # a clause: "`rate` is missing"
    name: str = ""  # the parameter or keyword that it is about
    meant: str | None = None  # the parameter that a wrong keyword looks like


class Refusal(NamedTuple):
    """Why one version of Airflow refuses a call."""

    kind: MisuseKind
    detail: str
    instead: str = ""
    wrong: str = ""  # a misspelt name
    meant: str | None = None

    @property
    def advice(self) -> str:
        return f"did you mean `{self.meant}`?" if self.meant else self.instead


def misfit(function: str, parameters: Parameters, args: Args) -> Misfit | None:
    """The first reason for which Python would refuse the call."""
    by_position = parameters.by_position[: len(args.positional)]
    for name in args.keywords:
        if name in by_position and name in parameters.by_keyword:
            return Misfit(f"`{name}` is given both by position and by name", name)
        if name not in parameters.by_keyword and not parameters.more_keywords:
            free = set(parameters.by_keyword) - {*by_position, *args.keywords}
            detail = f"`{name}=` is not a parameter of `{function}`"
            return Misfit(detail, name, nearest_identifier(name, free))
    most, given = len(parameters.by_position), len(args.positional)
    if given > most and not parameters.more_positional:
        takes = f"{most} positional argument{'s' * (most != 1)}"
        surplus = next(iter(parameters.by_keyword[most:]), "")
        return Misfit(f"`{function}` takes {takes} and is given {given}", surplus)
    if name := next(iter(unfilled(parameters, args)), ""):
        return Misfit(f"`{function}` gets no `{name}`", name)
    return None


def unfilled(parameters: Parameters, args: Args) -> list[str]:
    """The required parameters that surely get no argument."""
    filled = len(parameters.by_position) if args.more_positional else len(args.positional)
    given = {*parameters.by_position[:filled], *args.keywords}
    return [] if args.more_keywords else [name for name in parameters.required if name not in given]


def renamed(call: Node, wrong: str, meant: str | None) -> tuple[Correction, ...]:
    """The edit that corrects a keyword, a key of a dict, or a method's name within a call."""
    if meant is None or call is None:
        return ()
    keys = (literal_of(key) for each in find_all(call, nodes.Dict) for key, _ in each.items)
    written = [*_names_in(call, {wrong}), *(key for key in keys if key and key.text == wrong)]
    return tuple(Correction(each, meant) for each in written[:1])


def _names_in(call: Node, names: Collection[str]) -> Iterable[Literal]:
    for keyword in getattr(call, "keywords", ()):
        if keyword.arg in names:
            span = span_of(keyword)
            end = span.column + len(keyword.arg)
            yield Literal(span._replace(end_line=span.line, end_column=end), keyword.arg)
    method: Node = getattr(call, "func", None)
    if type(method) is nodes.Attribute and method.attrname in names:
        span = span_of(method)
        start = span.end_column - len(method.attrname)
        yield Literal(span._replace(line=span.end_line, column=start), method.attrname)
