"""The records that catalogue files hold."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

ROLES = ("data", "handle", "trace", "part", "item", "small")
NOT_TYPES = ("self", "argument", "none", "unknown")


class TypeFacts(NamedTuple):
    """The `type` row of a table."""

    # data: as large as what it came from. handle: gives access to that much, as a cursor does.
    # trace: light, but with one item or unit for each record, as a list of ids or a length is.
    # part: taken from it, of any size. item: one record of it. small: never large.
    role: str = "data"
    label: str = ""  # "a pandas DataFrame"
    kind: str = ""  # the payload kind that data takes on when it becomes this type
    form: str = ""  # added to the payload's description: "as JSON text"
    shape: str = "unknown"
    python: Sequence[str] = ()  # the kinds (model/value_type.py) that it surely is one of
    bases: Sequence[str] = ()
    serialisable: bool = True
    serialisable_since: int = 0  # the major version of Airflow from which XCom takes it after all
    picklable: bool = True
    secret: bool = False


class Rule(NamedTuple):
    """What a function, method, attribute or subscript gives.

    An argument is named by its positions and keywords with spaces between: "0 sql query".
    """

    returns: str = "unknown"
    source: str = ""  # it loads new data of this payload kind
    label: str = ""  # what that data is: "the rows of a query"
    from_arguments: bool = False  # it is as large as its largest argument
    small: bool = False
    small_with: str = ""  # it is small when all its positional arguments are of this type
    sql: str = ""  # the argument whose query bounds it
    limit: str = ""  # the argument that bounds its items
    limit_key: str = ""  # the key, in a dict among its arguments, that does
    default_limit: int = 0
    path: str = ""  # the argument that names the file it reads
    prefix: str = ""  # the argument that narrows a listing
    groups: bool = False  # iterating gives groups of records, which may be few
    method: str = ""  # the argument that holds the HTTP method; only GET loads data
    keeps: str = ""  # the argument whose text the result remembers: a path, query or HTTP method
    fills: str = ""  # the argument, or "self", that receives the data
    wraps: bool = False  # what fills the result also fills the receiver, or else the first argument
    through: str = ""  # the argument holding a function that the result is passed through
    given: Mapping[str, str] = MappingProxyType({})  # what it returns when an argument is set
    secret_name: str = ""  # the argument that names a setting, which may be a secret
    packs: bool = False  # an encoding that a rule with `unpacks` reverses
    unpacks: bool = False
    lookup: bool = False  # acts as a subscript, like dict.get


class DagFacts(NamedTuple):
    """The `makes_dag` row of a table: a class or function that gives a new DAG."""

    id: str = "0 dag_id"  # the argument that is the DAG's id
    adds_tasks: bool = False


class OperatorFacts(NamedTuple):
    """The `operator` row of a table: an operator class or a task decorator."""

    runs: str = "library"
    decorator: bool = False
    template_fields: Sequence[str] | None = None  # None: any argument may be one
    template_ext: Sequence[str] = ()
    do_xcom_push: bool = True
    # The arguments that its function gets besides those given and the context; None: unknown.
    supplies: Sequence[str] | None = None
    elsewhere: bool = False  # its function runs in another interpreter, without `ti`
    result: Rule | None = None  # what it returns, from its arguments
    result_key: str = ""  # the argument that names the key for the result
    keys: Sequence[str] | None = None  # the other keys that it pushes; None: unknown
    defaults: Mapping[str, str] = MappingProxyType({})  # of the arguments that `result` reads
