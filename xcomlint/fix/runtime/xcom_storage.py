"""Keeps bulk data out of Airflow's database: it goes to storage, and tasks push a reference.

Written by `xcomlint check --fix`. Deploy it with the DAGs.
Files are never deleted, because a cleared task reads them again: set a lifecycle rule on the root.
"""

from __future__ import annotations

import copy
import io
import json
import os
import re
import sys
import traceback
import uuid
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from importlib import import_module
from typing import Any, TypeVar, cast

# The environment variable AIRFLOW__XCOM_STORAGE__ROOT overrides this. Tests never write here.
ROOT = ""

_SMALL_BYTES = 512  # a smaller value stays in XCom
_PREFIX = "xcom-storage:"
_PATH = re.compile(_PREFIX + r"((?:\w[\w.-]{0,99}/){3}[0-9a-f]{32}\.(json|parquet|bin))", re.ASCII)
_NOT_A_NUMBER = re.compile(rb"(^|[ \[])(NaN|-?Infinity)($|[,\]}])")

T = TypeVar("T")


class StorageError(Exception):
    """Has a type of its own so that a task's `except OSError` does not swallow it."""


def save(value: T) -> T:
    """Store the value and return a reference. A small one, or any outside a task, is returned."""
    return cast(T, _save(_listed(value)) if _is_saving() else value)


def save_each(items: T) -> T:
    """Store each item by itself, so that an instance of a mapped task loads only its own."""
    if not _is_saving():
        return items
    return cast(T, _each(_listed(items), lambda item: _save(item, isinstance(items, tuple))))


def save_values(outputs: T, keys: Collection[object] | None = None) -> T:
    """Store each value of a `multiple_outputs` dict by itself, or only those of some keys."""
    is_stored = isinstance(outputs, dict) and _is_saving()
    return cast(T, _each(outputs, _save, keys)) if is_stored else outputs


def unsaved(function: Callable[..., T]) -> Callable[..., T]:
    """A task's function for a plain call, in which it stores nothing and returns its value."""

    def _unsaved_call(*args: Any, **kwargs: Any) -> T:  # `_is_saving` looks for this name
        return function(*args, **kwargs)

    return _unsaved_call


def load(value: T, keys: Collection[object] | None = None) -> T:
    """Replace each reference in the value by its data. In a dict, `keys` limits the search."""
    given: Any = value
    if _is_reference(given):
        return cast(T, _read(given, keys))
    first = given[0] if type(given) in (list, tuple) and given else None
    if type(first) is dict and _PREFIX in first and "boxed" in first:  # see `_save`
        item = _read(first)[0]
        return cast(T, item if type(given) is tuple else _decode(_encode([item]))[0])
    if _is_lazy(given):
        return cast(T, _loading_lazily(given))
    return cast(T, _each(given, _load_entry if type(given) is dict else load, keys))


def _load_entry(item: Any) -> Any:
    loaded = load(item)
    was_not_boxed = type(item) is str and type(loaded) is tuple  # saved by revision 1
    return _decode(_encode([loaded]))[0] if was_not_boxed else loaded


def _is_saving() -> bool:
    has_own_root = bool(os.getenv("AIRFLOW__XCOM_STORAGE__ROOT"))
    for frame, _ in traceback.walk_stack(sys._getframe()):
        is_test = frame.f_globals.get("__name__") in ("_pytest.runner", "unittest.case")
        if (is_test and not has_own_root) or frame.f_code.co_name == "_unsaved_call":
            return False
    if "airflow" not in sys.modules or _running_task() is None:
        return False
    # Another XCom backend has storage of its own, and may give readers other types.
    return _conf().get("core", "xcom_backend").rpartition(".")[2] in ("BaseXCom", "")


def _save(value: Any, in_tuple: bool = False) -> Any:
    pickling = _is_airflow_2() and _conf().getboolean("core", "enable_xcom_pickling")
    if type(value) is bytes:
        return value if pickling and len(value) < _SMALL_BYTES else _write("bin", value)
    # Airflow 2 makes lists of the tuples in a list or dict. So that the reader learns whether it
    # would have, the reference to a tuple travels boxed in a tuple.
    boxed = _is_airflow_2() and not pickling and (in_tuple or isinstance(value, tuple))
    try:
        if pickling and not _is_plain(value, set()):
            return value
        kept = _with_frames_stored(value) if "pandas" in sys.modules else value
        data = _encode((kept,) if boxed else kept)
    except (TypeError, ValueError, AttributeError, RuntimeError):
        return value  # XCom refuses it too, with its usual error
    # Airflow 3 refuses NaN. A task must not fail on it only when there are few rows.
    if len(data) < _SMALL_BYTES and (_is_airflow_2() or not _NOT_A_NUMBER.search(data)):
        return kept
    return ({**_write("json", data), "boxed": True},) if boxed else _write("json", data)


def _with_frames_stored(value: Any) -> Any:
    if type(value) is not sys.modules["pandas"].DataFrame:
        return _each(value, _with_frames_stored)
    table, buffer = import_module("pyarrow").Table.from_pandas(value), io.BytesIO()
    import_module("pyarrow.parquet").write_table(table, buffer)
    return _write("parquet", buffer.getvalue())


def _is_plain(value: Any, seen: set[int]) -> bool:
    """Whether JSON gives back just what pickle would."""
    if type(value) not in (list, dict):
        return type(value) in (str, int, float, bool, type(None))
    if id(value) in seen or (type(value) is dict and any(type(key) is not str for key in value)):
        return False
    seen.add(id(value))
    return all(_is_plain(item, seen) for item in (value.values() if type(value) is dict else value))


def _write(extension: str, data: bytes) -> dict[str, Any]:
    ti = _running_task()
    folders = (ti.dag_id, ti.run_id, ti.task_id)
    safe = (re.sub(r"^[.-]|[^A-Za-z0-9_.-]", "_", name)[:100] for name in folders)
    path = f"{'/'.join(safe)}/{uuid.uuid4().hex}.{extension}"
    try:
        file = _root() / path
        if file.protocol == "file":  # on S3, mkdir would create a misspelt bucket
            file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as stream:
            stream.write(data)
    except Exception as error:
        raise StorageError(f"cannot write {path}: {error!r}") from error
    # `n` shows the reader what the database does to JSON: Postgres's jsonb sorts keys, which puts
    # `n` first, and makes an int of 1e16. `_decode` then does the same to the file.
    return {_PREFIX: _PREFIX + path, "n": 1e16}


def _is_reference(value: Any) -> bool:
    if type(value) is str:  # as revision 1 pushed it
        return _PATH.fullmatch(value) is not None
    return type(value) is dict and _PREFIX in value


def _read(reference: Any, keys: Collection[object] | None = None) -> Any:
    fields = reference if type(reference) is dict else {_PREFIX: reference}
    found = _PATH.fullmatch(str(fields[_PREFIX]))
    if found is None:  # so XCom content cannot point outside the root
        raise StorageError(f"not a path made by save(): {fields[_PREFIX]!r:.400}")
    try:
        with (_root() / found[1]).open("rb") as stream:
            data = stream.read()
    except Exception as error:
        raise StorageError(f"cannot read {found[1]}: {error!r}") from error
    if found[2] == "bin":
        return data
    if found[2] == "parquet":
        return import_module("pyarrow.parquet").read_table(io.BytesIO(data)).to_pandas()
    value = _decode(data, next(iter(fields)) == "n", type(fields.get("n")) is int)
    return load(value, keys) if _PREFIX.encode() in data else value


def _encode(value: object) -> bytes:
    """Uses Airflow's own codec, so that readers get the types that XCom would give them."""
    if _is_airflow_2():
        return json.dumps(value, cls=import_module("airflow.utils.json").XComEncoder).encode()
    return json.dumps(_part("sdk.serde", "serialization.serde").serialize(value)).encode()


def _decode(data: bytes, sorts_keys: bool = False, makes_ints: bool = False) -> Any:
    def in_order(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return dict(sorted(pairs, key=lambda pair: (len(pair[0].encode()), pair[0])))

    def number(text: str) -> float:
        return int(Decimal(text)) if "e+" in text else float(text) + 0.0  # no negative zero

    if _is_airflow_2():
        return json.loads(data, cls=import_module("airflow.utils.json").XComDecoder)
    order, parse = in_order if sorts_keys else None, number if makes_ints else None
    plain = json.loads(data, object_pairs_hook=order, parse_float=parse)
    return _part("sdk.serde", "serialization.serde").deserialize(plain)


def _each(value: Any, change: Callable[[Any], Any], keys: Collection[object] | None = None) -> Any:
    """A list, tuple or dict with its items changed; the very same object if none is."""
    kind = type(value)  # `isinstance` would set off the lazy proxies in a task's context
    if not issubclass(kind, (list, tuple, dict)) or _is_reference(value):
        return value
    places = value.items() if issubclass(kind, dict) else enumerate(value)
    if keys is not None and issubclass(kind, dict):
        places = [(key, value[key]) for key in keys if key in value]
    changed = [(place, new) for place, item in places if (new := change(item)) is not item]
    if not changed:
        return value
    result = list(value) if issubclass(kind, tuple) else copy.copy(value)
    for place, new in changed:
        result[place] = new
    return getattr(kind, "_make", tuple)(result) if issubclass(kind, tuple) else result


def _is_lazy(value: object) -> bool:
    """Whether it is a mapped task's results, which Airflow fetches one at a time."""
    return issubclass(type(value), Sequence) and type(value).__module__.startswith("airflow.")


def _listed(value: Any) -> Any:
    return list(value) if _is_lazy(value) and _is_airflow_2() else value  # as its XCom does


def _loading_lazily(values: Any) -> Any:
    """An object of the same class, which loads an item when it is asked for."""
    members = {
        "__module__": type(values).__module__,
        "__getattr__": lambda _, name: getattr(values, name),
        "__getitem__": lambda _, index: load(values[index]),
        "__iter__": lambda _: map(load, values),
        "__reversed__": lambda _: map(load, reversed(values)),
        "__reduce__": lambda self: (list, (list(self),)),
    }
    return object.__new__(type(type(values).__name__, (type(values),), members))


def _root() -> Any:
    root = _conf().get("xcom_storage", "root", fallback="") or ROOT
    if "://" not in root:
        raise ValueError("the storage root must be a URL such as s3://conn_id@bucket/xcom")
    return _part("sdk", "io.path").ObjectStoragePath(root)


def _running_task() -> Any:
    try:
        return _part("sdk", "operators.python").get_current_context()["ti"]
    except (import_module("airflow.exceptions").AirflowException, RuntimeError):
        return None


def _is_airflow_2() -> bool:
    return bool(import_module("airflow").__version__.startswith("2."))


def _conf() -> Any:
    return _part("sdk.configuration", "configuration").conf


def _part(newer: str, older: str) -> Any:
    """Import a part of Airflow that has moved between releases."""
    try:
        return import_module(f"airflow.{newer}")
    except ModuleNotFoundError:
        return import_module(f"airflow.{older}")
