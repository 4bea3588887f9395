"""What the object-storage backend needs of each of its options."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xcomlint.model.deployment import COMPRESSION, PATH, THRESHOLD, Option, in_config_file
from xcomlint.model.facts import Setting

CODECS = ("", "gzip", "zip", "bz2", "lzma", "xz", "lz4", "zstd")
OFFLOADS_NOTHING = "the object-storage backend keeps every XCom in the metadata database"
PUSHES_FAIL = "each push that the object-storage backend tries to offload fails"


class Requirement(NamedTuple):
    option: Option
    default: str
    accepts: Callable[[str], bool]
    # Never quotes the value: a storage URL can hold a password.
    fault: Callable[[str], str]
    consequence: str  # of the default
    wanted: str


def spelled(beside: Setting, option: Option) -> str:
    """The option's name as the file of `beside` would write it."""
    section, name = option
    if in_config_file(beside):
        return f"`{name}` in `[{section}]`"
    return f"`AIRFLOW__{section.replace('.', '_').upper()}__{name.upper()}`"


def _integer(value: str) -> int | None:
    try:
        return int(value)
    except ValueError:
        return None


def _offloads(value: str) -> bool:
    size = _integer(value)
    return size is not None and size >= 0


def _threshold_fault(value: str) -> str:
    if _integer(value) is None:
        return "the threshold is not a whole number of bytes, so every push fails"
    return f"a negative threshold does not send everything to storage: {OFFLOADS_NOTHING}"


def _compression_fault(value: str) -> str:
    if value == "snappy":
        return f"the backend knows no file suffix for snappy, so {PUSHES_FAIL}"
    return f"the compression is not the name of a codec, so {PUSHES_FAIL}"


REQUIREMENTS = (
    Requirement(
        THRESHOLD,
        "-1",
        _offloads,
        _threshold_fault,
        OFFLOADS_NOTHING,
        "0 to offload every value, or to the size in bytes from which to offload",
    ),
    Requirement(
        PATH,
        "",
        lambda value: re.match(r"[A-Za-z][\w+.-]*:", value) is not None,
        lambda _: f"the storage path is not a URL with a scheme, so {PUSHES_FAIL}",
        PUSHES_FAIL,
        "a URL such as `s3://conn_id@bucket/xcom`",
    ),
    Requirement(
        COMPRESSION,
        "",
        lambda value: value in CODECS,
        _compression_fault,
        "",
        "a codec such as `gzip`, `zip` or `bz2`, or leave it empty",
    ),
)
