"""`isinstance`, where its answer is certain."""

from xcomlint.interp.special import Special
from xcomlint.interp.values.joins import agreed, any_holds, options
from xcomlint.interp.values.kinds import Class, Const, External, Instance, Map, Seq, Str, Value

_PLAIN_TYPES = {"str", "list", "tuple", "set", "dict", "int", "float", "bool", "bytes"}


def is_instance(value: Value, types: Value) -> bool | None:
    wanted = types.items if type(types) is Seq else [types]
    return agreed(
        {any_holds({_is_instance(each, one) for one in wanted}) for each in options(value)}
    )


def _is_instance(value: Value, wanted: Value) -> bool | None:
    if type(wanted) is Class:
        if type(value) is Instance:
            return wanted in value.cls.lineage
        return False if isinstance(value, (Const, Str, Seq, Map, Special)) else None
    actual = _type_name(value)
    name = wanted.name.rpartition(".")[2] if type(wanted) is External else ""
    if not actual or not name:
        return None
    if actual == name or (actual, name) == ("bool", "int"):
        return True
    if {actual, name} == {"list", "tuple"} and getattr(value, "node", True) is None:
        return None  # a tuple may have become a list on its way between tasks
    return (
        False if name in _PLAIN_TYPES or (actual in _PLAIN_TYPES and name == "DataFrame") else None
    )


def _type_name(value: Value) -> str:
    if type(value) is Instance and value.native:
        value = value.native
    if isinstance(value, Special):
        return value.python_type
    if type(value) is Const:
        return type(value.value).__name__
    if type(value) is Seq:
        return value.kind
    return {Str: "str", Map: "dict"}.get(type(value), "")
