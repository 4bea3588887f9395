"""Which project a path belongs to, and that project's settings."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from xcomlint.config import FILES, Config, ConfigError, build_config, read_table
from xcomlint.engine.cache.recording import RecordingDisk
from xcomlint.fix.root import check_storage_root
from xcomlint.model.spelling import did_you_mean
from xcomlint.source.imports import is_inside


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def absolute(path: str | os.PathLike[str]) -> str:
    """A shell's `$PWD` may spell the working directory through a link, as Python never does."""
    if not os.path.isabs(path):
        return os.path.abspath(path)
    here, whole = os.getcwd(), os.path.normpath(path)
    if not is_inside(whole, here):
        for folder in ancestors(whole):
            if os.path.realpath(folder) == here:
                return os.path.abspath(os.path.relpath(whole, folder))
    return whole


def is_root(folder: str, disk: RecordingDisk) -> bool:
    try:
        return is_repository(folder, disk) or _config_in(folder, disk) is not None
    except ConfigError:  # raised again if that project is checked
        return True


def is_repository(folder: str, disk: RecordingDisk) -> bool:
    return bool(disk.kind_of(os.path.join(folder, ".git")))


def marked_root(folder: str, disk: RecordingDisk) -> str | None:
    """The nearest folder upwards that holds `.git` or a config file of ours."""
    return next((each for each in ancestors(folder) if is_root(each, disk)), None)


def find_root(path: str, disk: RecordingDisk) -> str:
    folder = path if disk.kind_of(path) == "folder" else os.path.dirname(path)
    if root := marked_root(folder, disk):
        return root
    # All of a root is searched, which would take minutes in these.
    too_wide = (os.path.expanduser("~"), os.path.abspath(os.sep))
    guesses = [os.getcwd()] if is_inside(path, os.getcwd()) else []
    guesses += [os.path.dirname(up) for up in ancestors(folder) if os.path.basename(up) == "dags"]
    return next((guess for guess in guesses if guess not in too_wide), folder)


def load_config(root: str, disk: RecordingDisk, overrides: Mapping[str, Any]) -> Config:
    """The settings in the root's config file, with the command line's laid over them."""
    config = Config(root)
    if found := _config_in(root, disk):
        config = build_config(*found)
        try:
            _check(config, disk)
        except ValueError as error:
            raise ConfigError(f"{found[0]}: {error}") from None
    given = {name: value for name, value in overrides.items() if value is not None}
    # `--ignore` adds to the file's list, and `--select` starts afresh.
    if "select" in given:
        given.setdefault("ignore", ())
    elif "ignore" in given:
        given["ignore"] += config.ignore
    return config._replace(**given)


def check_codes(prefixes: tuple[str, ...]) -> None:
    if not (narrow := [prefix for prefix in prefixes if prefix != "XCM"]):
        return
    from xcomlint.rules import all_rules

    rules = all_rules()
    known = {rule.code[:end] for rule in rules for end in range(3, len(rule.code) + 1)}
    named = {rule.name.upper(): rule.code for rule in rules}
    for prefix in narrow:
        if prefix not in known:
            hint = did_you_mean(named.get(prefix, prefix), sorted(known))
            raise ValueError(f"no rule's code starts with `{prefix}`; {hint}")


def _check(config: Config, disk: RecordingDisk) -> None:
    """What the file alone cannot show to be wrong."""
    codes = {
        "select": config.select,
        "ignore": config.ignore,
        "per-file-ignores": tuple(code for _, each in config.per_file_ignores for code in each),
    }
    for key, prefixes in codes.items():
        try:
            check_codes(prefixes)
        except ValueError as error:
            raise ValueError(f"`{key}`: {error}") from None
    if config.storage_root:
        try:
            check_storage_root(config.storage_root)
        except ValueError as error:
            raise ValueError(f"`storage-root`: {error}") from None
    places = [("import-roots", path, "folder") for path in config.import_roots]
    places += [("catalog", path, "file") for path in config.catalog]
    places += [("dags-folder", config.dags_folder, "folder")] if config.dags_folder else []
    for key, path, kind in places:
        if disk.kind_of(path) != kind:
            beside = [name for name in disk.children(os.path.dirname(path)) if name[0] != "."]
            hint = f"; {did_you_mean(os.path.basename(path), beside)}" if beside else ""
            raise ValueError(f"`{key}`: there is no {kind} {path}{hint}")


def _config_in(folder: str, disk: RecordingDisk) -> tuple[str, dict[str, Any]] | None:
    for name in FILES:
        path = os.path.join(folder, name)
        if disk.kind_of(path) == "file":
            try:
                table = read_table(path, disk.read(path))
            except OSError as error:
                raise ConfigError(f"{path}: {error.strerror or error}") from None
            if table is not None:
                return path, table
    return None
