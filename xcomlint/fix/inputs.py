"""What the fix needs to know about the checked project."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xcomlint.source.disk import Disk
from xcomlint.source.import_graph import ImportGraph


class FixInputs(NamedTuple):
    """Paths are absolute."""

    root: str
    disk: Disk
    python_files: Sequence[str]  # all of them: any one may use a function that is rewritten
    imports: ImportGraph  # of those files; its `sources` has their trees
    dags_folder: str | None = None
    import_roots: Sequence[str] = ()
    airflow_version_of: Callable[[str], tuple[int, ...] | None] = lambda path: None  # of a DAG file
