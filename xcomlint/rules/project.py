"""What a rule is given: the indexed model, and where large values go."""

from xcomlint.model.facts import Flow
from xcomlint.model.index import Index, PushUse
from xcomlint.model.span import Note


class ProjectModel(Index):
    def __init__(self, flow: Flow, *, object_storage: bool) -> None:
        super().__init__(flow)
        self.object_storage = object_storage

    def refused_part(self, use: PushUse) -> Note | None:
        """The part of the value that makes the push fail, unless the codec may be another."""
        stock = self.deployment.has_stock_codec(use.links.dag.airflow_major)
        return use.push.content.unserialisable if stock else None
