"""What a read of XCom may name."""

from typing import NamedTuple

from xcomlint.model.names import HOLE, may_match


class Address(NamedTuple):
    """HOLE stands for anything."""

    task_ids: tuple[str, ...] = (HOLE,)
    key: str = HOLE
    dag_id: str | None = None

    def fits(self, task_id: str, key: str) -> bool:
        return may_match(self.key, key) and any(may_match(n, task_id) for n in self.task_ids)
