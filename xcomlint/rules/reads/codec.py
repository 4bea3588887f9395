"""When the deployment may bring a value back otherwise than Airflow's own JSON does."""

from xcomlint.model.deployment import BACKEND, may_be
from xcomlint.model.index import PullUse
from xcomlint.model.reads import Operation, Read
from xcomlint.model.value_type import TEXTS, Kind
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.reads.fits import by_number

_DATABASE_BACKENDS = ("airflow.models.xcom.BaseXCom", "airflow.sdk.bases.xcom.BaseXCom", "")


def may_differ(project: ProjectModel, use: PullUse, read: Read) -> bool:
    """Whether the read's subject may not have the type that the model gives it."""
    kinds, major = set(read.subject.present), use.links.dag.airflow_major
    backends = project.deployment.settings(BACKEND)
    own_backend = may_be(backends, lambda name: name not in _DATABASE_BACKENDS)
    if project.deployment.has_stock_codec(major):
        # The object storage backend of Airflow 2 parses text that is valid JSON.
        return own_backend and major != 3 and not read.path and not kinds.isdisjoint(TEXTS)
    if may_be(backends, lambda name: bool(name) and not name.startswith("airflow.")):
        return True
    # Pickle keeps what JSON flattens: number keys, NamedTuples, Enums and bytes.
    of_a_subclass = read.operation is Operation.ATTRIBUTE and read.name in (
        "value",
        "name",
        "decode",
    )
    return Kind.TUPLE in kinds or of_a_subclass or (Kind.DICT in kinds and by_number(read))
