"""What to do instead of pushing bulk data, as code in the user's own names."""

import re

from xcomlint.model.dag import Push, PushVia
from xcomlint.model.index import PullUse, PushUse, output_keys
from xcomlint.model.names import is_known
from xcomlint.model.payload import PayloadKind
from xcomlint.rules.pushes.file_formats import Format, format_for
from xcomlint.rules.wording import listed, literal, quoted, with_code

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

PLAIN_FORMS = {
    ("sequence",): "turn it into a list with `list(...)`",
    ("operator", "task"): "define the operator in the DAG, outside any task, with `.expand` if its "
    "arguments are known only at run time; one that is built inside a task is never scheduled",
    (
        "response",
    ): "push only what is needed of it, such as `.status_code` or one field of `.json()`",
    (
        "generator",
        "iterator",
        "range",
        "view",
        "map",
        "deque",
    ): "turn it into a list with `list(...)`",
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
    links, task, push = use
    if push.via is PushVia.OPERATOR:
        kind = push.content.payload.kind if push.content.payload else None
        return INSTEAD_OF_OPERATOR.get(kind, INSTEAD_OF_JOB) if kind else INSTEAD_OF_JOB
    sentence = "write it to object storage and pass the path"
    name, binding = _named(push.expression)
    content, written, passing = push.content, name, "return stored"
    if push.via is PushVia.CALL:
        passing = f"ti.xcom_push(key={literal(push.key)}, value=stored)"
    elif heavy := [row for row in output_keys(use) if row.content.payload and is_known(row.key)]:
        # The result has to stay a dict.
        key, content = literal(heavy[0].key), heavy[0].content
        written, passing = f"{name}[{key}]", f"return {{**{name}, {key}: stored}}"
        sentence = f"write {listed(row.key for row in heavy)} to object storage and pass the path"
        sentence += " of each" if len(heavy) > 1 else ""
        name = "value"
    elif task.multiple_outputs:
        sentence = f"set `multiple_outputs=False`, {sentence}"
    form = format_for(content)
    who = listed(reader.task.task_id for reader in readers) or "each task that pulls it"
    writing = [*_imports(form, links.dag.airflow_major), *binding, *_writing(form, written)]
    read = f"{name} = {form.read}"
    reading = _opened("rb", read) if form.streams else [read]
    then = f"then, in {who}, read it from the pulled path"
    return f"{with_code(sentence, *writing, passing)}\n{with_code(then, *reading)}"


def _imports(form: Format, airflow_major: int | None) -> list[str]:
    lines = [f"import {module}" for module in (form.needs, "uuid") if module]
    home = "airflow.sdk" if airflow_major == 3 else "airflow.io.path"
    return [*lines, f"from {home} import ObjectStoragePath"] if form.streams else lines


def _writing(form: Format, value: str) -> list[str]:
    # A library that reaches storage by itself knows nothing of Airflow's connections.
    bucket = "conn_id@bucket" if form.streams else "bucket"
    location = f'stored = f"s3://{bucket}/{{uuid.uuid4()}}.{form.extension}"'
    write = form.write.format(value=value)
    return [location, *(_opened("wb", write) if form.streams else [write])]


def _opened(mode: str, statement: str) -> list[str]:
    return [f'with ObjectStoragePath(stored).open("{mode}") as stream:', f"    {statement}"]


def _named(expression: str) -> tuple[str, list[str]]:
    """A variable that holds the pushed value, and the lines that bind it."""
    if expression.isidentifier() and expression not in (
        "stored",
        "stream",
        "json",
        "pickle",
        "uuid",
    ):
        return expression, []
    if "\n" in expression:
        return "value", f"value = ({expression})".split("\n")
    return "value", [f"value = {expression or '...'}"]


def _is_short(expression: str) -> bool:
    return 0 < len(expression) <= INLINE_LENGTH and "\n" not in expression
