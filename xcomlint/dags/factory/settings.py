"""The settings of a DAG, a group or a task: a dict, from YAML or from Python."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_none
from xcomlint.interp.values.kinds import Map, Seq, Str, Value
from xcomlint.source.tree import Node
from xcomlint.source.yaml_file import call_at


class Settings(NamedTuple):
    node: Node  # where it is named
    values: dict[str, Value]
    key_nodes: dict[Hashable, Node]
    unseen: Value | None = None  # it may have more entries, like this one

    @classmethod
    def of(cls, value: Value | None, node: Node) -> "Settings":
        """A copy that may be changed. What is no dict has only unseen entries."""
        if type(value) is not Map:
            return cls(node, {}, {}, None if value is None or is_none(value) else value)
        values = {str(key): each for key, each in value.entries.items()}
        return cls(node, values, dict(value.key_nodes), value.rest)

    def part(self, key: str) -> "Settings":
        return Settings.of(self.values.get(key), self.key_nodes.get(key) or self.node)

    def text(self, key: str) -> str | None:
        """Its unknown parts are holes."""
        value = self.values.get(key)
        return value.text if type(value) is Str else None

    def node_of(self, key: str) -> Node:
        value = self.values.get(key)
        return getattr(value, "origin", None) or self.key_nodes.get(key) or self.node

    def without(self, keys: Iterable[str]) -> "Settings":
        dropped = set(keys)
        return self._replace(values={k: v for k, v in self.values.items() if k not in dropped})

    def over(self, other: "Settings") -> "Settings":
        """These entries, and those of the other under the keys that these lack."""
        values = self.values | other.without(self.values).values
        return Settings(
            self.node, values, other.key_nodes | self.key_nodes, self.unseen or other.unseen
        )

    def merged_over(self, it: Machine, defaults: "Settings") -> "Settings":
        """Likewise in each dict that both have."""
        merged = self.over(defaults)
        for key, value in self.values.items():
            it.step(self.node)
            if type(value) is Map and type(defaults.values.get(key)) is Map:
                merged.values[key] = self.part(key).merged_over(it, defaults.part(key)).as_map(it)
        return merged

    def as_map(self, it: Machine) -> Map:
        mapping = Map(dict(self.values.items()), it.region)
        mapping.key_nodes, mapping.rest = self.key_nodes, self.unseen
        return mapping

    def as_args(self) -> Args:
        call = call_at(self.node, {key: self.node_of(key) for key in self.values})
        args = Args(call, (), dict(self.values))
        args.more_keywords = self.unseen
        return args

    def members(self, key: str, id_key: str) -> Iterator[tuple[str | None, "Settings"]]:
        """Tasks or groups by name, from a dict or a list. None names those that are not known."""
        listed, named = self.values.get(key), self.part(key)
        if type(listed) is Seq:
            for item in listed.items:
                member = Settings.of(item, named.node)
                yield member.text(id_key), member._replace(node=member.node_of(id_key))
        else:
            yield from ((name, named.part(name)) for name in named.values)
        if listed.rest if type(listed) is Seq else named.unseen:
            yield None, named
