"""Whether storage can give readers just what XCom gives them."""

from xcomlint.fix.edits import DeclinedError
from xcomlint.model.dag import PushVia
from xcomlint.model.deployment import BACKEND, PICKLING, Deployment, is_database_backend, is_true
from xcomlint.model.index import PushUse
from xcomlint.model.payload import Content, PayloadKind, Shape
from xcomlint.model.value_type import Kind, ValueType

_BY_HAND = "write it to object storage in its library's own format, and push the path"
_PARSED = (PayloadKind.JSON, PayloadKind.HTTP, PayloadKind.FILE)
_ONLY_PICKLED = frozenset((Kind.TUPLE, Kind.SET, Kind.BYTES, Kind.FRAME))


def check_storable(deployment: Deployment, uses: list[PushUse]) -> None:
    for setting in deployment.settings(BACKEND):
        if setting.value is None or not is_database_backend(setting.value):
            reason = "an XCom backend is set, which may give readers other types than JSON"
            step = "if that backend keeps values out of the database, turn this rule off"
            raise DeclinedError(reason, setting.span, step)
    pickling = [s for s in deployment.settings(PICKLING) if s.value is None or is_true(s.value)]
    for links, _, push in uses:
        if push.via is PushVia.OPERATOR:
            raise DeclinedError("the operator pushes the value itself, in code that is not yours")
        if links.dag.unused_code:
            reason = "no DAG was seen to use this code, so its readers are unknown"
            step = "delete it if it is unused; else name its DAG's folder in `import-roots`"
            raise DeclinedError(reason, None, step)
        if pickling and links.dag.airflow_major != 3 and not _needs_no_pickle(push.content):
            reason = "XCom pickling is on, so readers may rely on types that JSON changes"
            step = "turn `enable_xcom_pickling` off, or push text or plain JSON data"
            raise DeclinedError(reason, pickling[0].span, step)
        if (part := push.content.unserialisable) and push.content.shape is not Shape.BYTES:
            reason = f"it holds {part.text}, which Airflow cannot serialise"
            raise DeclinedError(reason, part.span, _BY_HAND)


def _needs_no_pickle(content: Content) -> bool:
    """`save` checks again, and leaves in XCom whatever JSON would change."""
    is_parsed = content.payload is not None and content.payload.kind in _PARSED
    is_plain = content.shape in (Shape.LIST, Shape.DICT, Shape.UNKNOWN) and is_parsed
    is_whole = content.shape in (Shape.TEXT, Shape.BYTES, Shape.JSON)
    return is_whole or (is_plain and _is_json(content.arrives))


def _is_json(value: ValueType) -> bool:
    parts = [*(field.type for field in value.fields), *filter(None, [value.item])]
    return _ONLY_PICKLED.isdisjoint(value.kinds) and all(map(_is_json, parts))
