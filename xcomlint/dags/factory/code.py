"""The Python code that settings name: callables, callbacks and macros."""

import os

from xcomlint.dags.factory.paths import located
from xcomlint.dags.factory.settings import Settings
from xcomlint.interp.api import import_module, load_module
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.joins import known_text
from xcomlint.interp.values.kinds import PLAIN, UNKNOWN, Bound, Function, Map, Str, Value
from xcomlint.source.tree import Node

_EVENTS = ("execute", "success", "failure", "retry", "skipped")
CALLBACKS = (*(f"on_{event}_callback" for event in _EVENTS), "sla_miss_callback")


def imported(it: Machine, dotted: str | None, node: Node) -> Value:
    package, _, name = (dotted or "").rpartition(".")
    if not all(part.isidentifier() for part in (*package.split("."), name)):
        return UNKNOWN
    it.host.imported((f"{package}.{name}",))
    return it.attribute(import_module(it, package), name, node)


def resolve(it: Machine, settings: Settings, key: str, argument: str = "") -> None:
    """Set `argument` to the function that `key`, or `key_name` with `key_file`, names."""
    values, argument = settings.values, argument or key
    name, file = f"{key}_name", f"{key}_file"
    if type(given := values.get(argument)) is Str:
        values[argument] = imported(it, known_text(given), settings.node_of(argument))
    elif name in values and file in values:
        node = settings.key_nodes[argument] = settings.node_of(name)
        values[argument] = _from_file(it, values.pop(file), known_text(values.pop(name)), node)
    elif values.pop(f"{key}_lambda", None):
        values[argument] = PLAIN


def resolve_callbacks(it: Machine, settings: Settings) -> None:
    """Those in its `default_args` too."""
    for key in CALLBACKS:
        if type(settings.values.get(key)) is Map:
            settings.values[key] = _callback_with_arguments(it, settings.part(key))
        else:
            resolve(it, settings, key)
    if type(settings.values.get("default_args")) is Map:
        defaults = settings.part("default_args").without(["default_args"])
        resolve_callbacks(it, defaults)
        settings.values["default_args"] = defaults.as_map(it)


def resolve_macros(it: Machine, settings: Settings) -> None:
    if type(settings.values.get("user_defined_macros")) is Map:
        macros = settings.part("user_defined_macros")
        for name in list(macros.values):
            resolve(it, macros, name)
        settings.values["user_defined_macros"] = macros.as_map(it)


def _from_file(it: Machine, file: Value, name: str | None, node: Node) -> Value:
    path = located(it, file)
    if name is None or path is None or not path.endswith(".py"):
        return UNKNOWN
    module = load_module(it, path, os.path.basename(path).removesuffix(".py"))
    return it.attribute(module, name, node)


def _callback_with_arguments(it: Machine, settings: Settings) -> Value:
    """A function gets them at each call, and a notifier when it is made."""
    callback = imported(it, known_text(settings.values.get("callback")), settings.node)
    args = settings.without(["callback"]).as_args()
    if type(callback) is Function:
        return Bound(callback, [], args.keywords)
    return it.call(callback, args)
