"""What an HTTP request shows about the size of its answer."""

import re
from urllib.parse import parse_qsl

from astroid import nodes

from xcomlint.catalog.schema import Rule
from xcomlint.interp.machine import Machine
from xcomlint.interp.payload.names import endpoint_of, parameter_name
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import known_int, known_text, present, text_in, walk
from xcomlint.interp.values.kinds import NONE, Data, Map, Value
from xcomlint.model.names import HOLE

# The catalogue's types of response.
RESPONSE, RECORD, REPLY, RECEIPT = "http.Response", "http.Record", "http.Reply", "http.Receipt"
BODY = "http.Body"

_GRAPHQL_ARGUMENT = re.compile(r"[(,]\s*(\w+)\s*:\s*([^\s,)]+)")
_TURNS_OF_A_LOOP = 10  # taken for a loop that sends one request for each of some things


def response_type(it: Machine, rule: Rule, client: Data | None, args: Args, usual: str) -> str:
    """The type of what a request gives, which is `usual` when it loads a collection."""
    if is_write(it, rule, client, args):
        return RECEIPT if rule.through or asks_for_little(it, args) else REPLY
    return RECORD if usual == RESPONSE and any(map(_names_a_record, _urls(args))) else usual


def is_write(it: Machine, rule: Rule, client: Data | None, args: Args) -> bool:
    if not rule.method:
        return False
    # A client such as HttpHook is told its method before the request.
    method = args.named(rule.method)
    stated = known_text(method) if method else client.text if client else None
    return (stated or "").upper() != "GET" and not _is_search(it, args)


def asks_for_little(it: Machine, args: Args) -> bool:
    """Whether it asks for a status or an action, or for one short page."""
    words = it.catalog.words
    if any(endpoint_of(url) in words.status_urls for url in _urls(args)):
        return True
    parameters = _parameters(args)
    sizes = [
        int(text)
        for name, text in parameters
        if name in words.page_sizes and text.isdecimal() and len(text) < 10
        if (name, text) != ("limit", "0")  # many APIs take that for no limit
    ]
    loops = [region.node for region in it.region.outwards() if region.repeats]
    turns_pages = any(name in words.paging_parameters for name, _ in parameters)
    if loops and (turns_pages or any(type(loop) is nodes.While for loop in loops)):
        return False
    return bool(sizes) and max(sizes) * (_TURNS_OF_A_LOOP if loops else 1) <= it.max_items


def _urls(args: Args) -> list[str]:
    """The arguments that may be the URL."""
    candidates = (*args.positional[:2], args.get(None, "url", "endpoint"))
    return [text_in(each) or "" for each in candidates]


def _names_a_record(url: str) -> bool:
    """As `/parcels/{id}` does."""
    collection, _, member = url.partition("?")[0].rstrip("/").rpartition("/")
    return member.removesuffix(".json") == HOLE and collection.endswith("s")


def _dicts(*arguments: Value | None) -> list[Map]:
    """The dicts in these arguments, nested or given as JSON text."""
    given = [each for argument in arguments for each in present(argument or NONE)]
    unpacked = (each.packed or each if type(each) is Data else each for each in given)
    return [each for each in walk(unpacked) if type(each) is Map]


def _parameters(args: Args) -> list[tuple[str, str]]:
    """The names and values in the URL's query and in the body."""
    found = [pair for url in _urls(args) for pair in parse_qsl(url.partition("?")[2])]
    for body in _dicts(args.get(1, "params"), args.get(None, "data"), args.get(None, "json")):
        found += [(str(key), _as_text(value)) for key, value in body.entries.items()]
        found += _GRAPHQL_ARGUMENT.findall(text_in(body.entries.get("query")) or "")
    return [(parameter_name(name), text) for name, text in found]


def _as_text(value: Value) -> str:
    number = known_int(value)
    return (known_text(value) or HOLE) if number is None else str(number)


def _is_search(it: Machine, args: Args) -> bool:
    """GraphQL and search APIs read through POST."""
    queries = (body.entries.get("query") for body in _dicts(args.get(None, "json")))
    if texts := list(filter(None, map(text_in, queries))):
        return any("{" in text and "mutation" not in text for text in texts)
    return any(endpoint_of(url) in it.catalog.words.search_urls for url in _urls(args))
