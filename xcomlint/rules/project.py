"""What a rule is given: the indexed model, and where large values go."""

from xcomlint.model.deployment import BACKEND, is_object_storage, may_be
from xcomlint.model.facts import Flow
from xcomlint.model.index import Index, PushUse
from xcomlint.model.payload import NOT_FINITE
from xcomlint.model.span import Note


class ProjectModel(Index):
    def __init__(self, flow: Flow, *, object_storage: bool) -> None:
        super().__init__(flow)
        self.object_storage = object_storage

    def refused_part(self, use: PushUse) -> Note | None:
        """The part of the value that makes the push fail, unless the codec may be another."""
        content, deployment = use.push.content, self.deployment
        if not deployment.has_stock_codec(use.links.dag.airflow_major):
            return None if deployment.has_own_backend else content.unpicklable
        part = content.unserialisable
        # The codec accepts these floats. Only storing them in the database fails.
        offloads = self.object_storage or may_be(deployment.settings(BACKEND), is_object_storage)
        return None if part and part.text == NOT_FINITE and offloads else part
