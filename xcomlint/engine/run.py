"""From paths to analysed projects."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from xcomlint.config import ConfigError
from xcomlint.engine.analysis import Analysis
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.engine.discovery.roots import absolute, find_root, load_config
from xcomlint.engine.project import Effort, Progress, Project


def analyse_paths(
    paths: Iterable[str | os.PathLike[str]],
    overrides: Mapping[str, Any] | None = None,
    *,
    cache: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> list[Analysis]:
    """One analysis for each project that the paths lie in or hold. All share one disk."""
    disk = RecordingDisk()
    pending: dict[str, list[str]] = defaultdict(list)
    for given in paths:
        path = absolute(given)
        if not disk.kind_of(path):
            raise ConfigError(f"there is no file or folder {os.fspath(given)}")
        if disk.kind_of(path) == "folder" and not os.access(path, os.R_OK | os.X_OK):
            raise ConfigError(f"the folder {os.fspath(given)} cannot be read")
        pending[find_root(path, disk)].append(path)

    analyses = []
    while pending:
        root = min(pending)  # outer projects first, since they may add inner ones
        config = load_config(root, disk, overrides or {})
        project = Project(config, disk, Effort(cache, jobs, progress))
        analysis = Analysis(project, pending.pop(root))
        project.save_cache()
        analyses.append(analysis)
        for nested in project.tree.nested_roots:
            if analysis.is_named(nested) and not project.is_excluded(nested + os.sep):
                pending[nested].append(nested)
    return analyses
