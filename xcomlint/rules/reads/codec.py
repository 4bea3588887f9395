"""When the deployment may bring a value back otherwise than Airflow's own JSON does."""

from xcomlint.model.deployment import BACKEND, is_database_backend, may_be
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Operation, Read
from xcomlint.model.value_type import TEXTS, Kind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.reads.fits import by_number

_OF_PICKLED_TYPES = ("value", "name", "decode")  # attributes of an Enum and of bytes


def may_differ(project: ProjectModel, use: PullUse, read: Read) -> bool:
    """Whether the read's subject may not have the type that the model gives it."""
    kinds, major = set(read.subject.present), use.links.dag.airflow_major
    deployment = project.deployment
    if deployment.has_own_backend:
        return True
    if deployment.has_stock_codec(major):
        # The object storage backend of Airflow 2 parses text that is valid JSON.
        offloads = may_be(deployment.settings(BACKEND), lambda name: not is_database_backend(name))
        return offloads and major != 3 and not read.path and not kinds.isdisjoint(TEXTS)
    # Pickle keeps what JSON flattens: number keys, NamedTuples, Enums and bytes.
    needs_pickle = read.operation is Operation.ATTRIBUTE and read.name in _OF_PICKLED_TYPES
    return Kind.TUPLE in kinds or needs_pickle or (Kind.DICT in kinds and by_number(read))
