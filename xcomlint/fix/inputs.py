"""What the fix needs to know about the checked project."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xcomlint.source.disk import Disk
from xcomlint.source.import_graph import ImportGraph


class FixInputs(NamedTuple):
    """Paths are absolute."""

    root: str
    disk: Disk
    imports: ImportGraph  # of all its files, as any one may use a function that is rewritten
    dags_folder: str | None = None
    import_roots: Sequence[str] = ()
    airflow_version_of: Callable[[str], tuple[int, ...] | None] = lambda path: None  # of a DAG file
