"""The files that git tracks, which `.gitignore` has no say over."""

import os

_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")  # set inside a hook
# With the monitor off, `ls-files` runs no program that a repository's config names. It can then
# also read a checkout that another user owns, as CI containers have them.
_COMMAND = ("git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*")


def tracked_files(folder: str) -> bytes:
    """Their paths below the folder, each ending in NUL. Empty without git or a repository."""
    import subprocess

    environment = {k: v for k, v in os.environ.items() if k not in _OF_ANOTHER_REPOSITORY}
    command = [*_COMMAND, "-C", folder, "ls-files", "-z"]
    try:
        return subprocess.run(command, env=environment, capture_output=True, check=False).stdout
    except OSError:
        return b""
