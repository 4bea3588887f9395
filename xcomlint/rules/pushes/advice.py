"""What to do instead of pushing bulk data, or a value that XCom refuses."""

import re

from xcomlint.model.dag import PullVia, Push, PushVia
from xcomlint.model.index import PullUse, PushUse, output_keys
from xcomlint.model.names import is_known
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.wording import listed, quoted

INLINE_LENGTH = 60


INSTEAD_OF_OPERATOR = {
    PayloadKind.ROWS: "keep the rows in the database (`CREATE TABLE ... AS SELECT`) or export them "
    "with a transfer operator such as SqlToS3Operator, and pass the table name or the path; "
    "if a few rows are enough, add a `LIMIT`",
    PayloadKind.HTTP: "keep only the fields that are needed with `response_filter=`, or save the "
    "body with a transfer operator such as HttpToS3Operator and pass the path",
    PayloadKind.FILE: "pass the object's path, and read the object in the task that needs it",
    PayloadKind.NAMES: "pass the prefix and list it in the task that needs the names, then set "
    "`do_xcom_push=False` here",
}
INSTEAD_OF_JOB = "have the job write its result to object storage, and pass only the path"

_AS_A_LIST = "turn it into a list with `list(...)`"
PLAIN_FORMS = {
    ("sequence",): _AS_A_LIST,
    ("operator", "task"): "define the operator in the DAG, outside any task, with `.expand` if its "
    "arguments are known only at run time; one that is built inside a task is never scheduled",
    (
        "response",
    ): "push only what is needed of it, such as `.status_code` or one field of `.json()`",
    ("generator", "iterator", "range", "view", "map", "deque"): _AS_A_LIST,
    ("exception", "path", "uuid", "objectid"): "turn it into text with `str(...)`",
    ("array", "index", "series"): "turn it into a list with `.tolist()`",
    ("nan",): "push None in its place",
    ("function", "lambda"): "call it, and push its result",
    ("bytes",): "turn it into text with `.decode()`, or with base64 if it is binary",
    ("timestamp", "time"): "turn it into text with `.isoformat()`",
    ("connection", "hook", "client", "cursor", "engine", "session"): "pass the connection id, and "
    "connect again in the task that needs it",
    ("file", "handle"): "pass the file's path, and open it in the task that needs it",
}


def plain_value_instead(what: str) -> str:
    """The remedy for an unserialisable value, given its description: "a requests Response"."""
    for nouns, remedy in PLAIN_FORMS.items():
        if any(word.endswith(nouns) for word in re.findall(r"\w+", what.lower())):
            return remedy
    return "push plain data instead: strings, numbers, and lists or dicts of them"


def stop_pushing(push: Push) -> str:
    if push.via is PushVia.OPERATOR:
        return "set `do_xcom_push=False` on this operator"
    value = quoted(push.expression) if _is_short(push.expression) else "the value"
    if push.via is PushVia.CALL:
        return f"stop pushing {value}: remove this call"
    return f"stop returning {value}, or set `do_xcom_push=False` on the task"


def store_instead(use: PushUse, readers: list[PullUse]) -> str:
    """In words only. The code is the fix's to show, as only it knows what is safe."""
    push = use.push
    if push.via is PushVia.OPERATOR:
        kind = push.content.payload.kind if push.content.payload else None
        return INSTEAD_OF_OPERATOR.get(kind, INSTEAD_OF_JOB) if kind else INSTEAD_OF_JOB
    if any(reader.pull.via is PullVia.EXPAND for reader in readers) and not use.task.mapped:
        return "keep it a list: expand over ids or paths, and let each instance read its own data"
    if heavy := [row.key for row in output_keys(use) if row.content.payload and is_known(row.key)]:
        return f"keep it a dict: write {listed(heavy)} to object storage, and put in the path"
    if use.task.multiple_outputs and push.via is PushVia.RETURN:
        return "keep it a dict: write its large values to object storage, and put in their paths"
    return "write it to object storage and pass the path"


def _is_short(expression: str) -> bool:
    return 0 < len(expression) <= INLINE_LENGTH and "\n" not in expression
