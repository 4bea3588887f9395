"""The values of Airflow's own names, by whichever path they are imported."""

import re
from collections.abc import Callable, Hashable

from xcomlint.catalog.tables import Catalog
from xcomlint.dags.build import operators, wiring
from xcomlint.dags.build.dag_objects import new_dag, new_team_dag
from xcomlint.dags.build.decorators import (
    AssetDecorator,
    DagDecorator,
    GroupDecorator,
    TaskDecorator,
)
from xcomlint.dags.build.groups import new_group
from xcomlint.dags.build.scopes import TaskList, tasks_in
from xcomlint.dags.build.tasks import TaskValue
from xcomlint.dags.build.xcom_args import Result
from xcomlint.dags.factory import library as factory
from xcomlint.dags.library_class import LibraryClass
from xcomlint.dags.run.context import ContextGetter, VariableClass, XComClass
from xcomlint.dags.state import native
from xcomlint.dags.world import World
from xcomlint.dags.xcom import storage
from xcomlint.dags.xcom.returns import PokeResult
from xcomlint.interp.api import import_module
from xcomlint.interp.machine import Machine
from xcomlint.interp.values.arguments import Args, Builtin
from xcomlint.interp.values.joins import known_text, verdict
from xcomlint.interp.values.kinds import NONE, PLAIN, UNKNOWN, Str, Value
from xcomlint.model.api_names import STORAGE_MODULE
from xcomlint.model.names import RETURN_KEY

_VERSION_FLAG = re.compile(r"\.AIRFLOW_V_(\d+)_(\d+)_PLUS$")
_ALSO_MODULES = ("task", "dag", "task_group", "asset", "setup", "teardown", "result")
_DECORATOR_MODULES = re.compile(
    r"airflow(|\.sdk|\.decorators(\.\w+)?|\.operators\.python|\.models\.dag|\.providers\.common\.compat\.\w+"
    r"|\.sdk\.definitions\.(dag|decorators(\.\w+)?|asset\.decorators))"
)


class _Constructor(LibraryClass):
    def __init__(self, make: Callable[[Args], Value]) -> None:
        self.make = make

    def call(self, it: Machine, args: Args) -> Value:
        return self.make(args)


class AirflowNames:
    def __init__(self, world: World) -> None:
        self.world = world
        self._resolved: dict[str, Value | None] = {}
        self._made: dict[Hashable, Value | None] = {}

    def resolve(self, name: str) -> Value | None:
        if not _may_be_ours(name, self.world.it.catalog):
            return None
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: str) -> Value | None:
        world, (module, _, last) = self.world, name.rpartition(".")
        if name.startswith(f"{factory.PACKAGE}."):
            return factory.resolve(world, last)
        if module == STORAGE_MODULE:  # the project has no such file
            return storage.FUNCTIONS.get(last)
        if (flag := _VERSION_FLAG.search(name)) and world.version:
            wanted = int(flag[1]), int(flag[2])
            undecided = len(world.version) == 1 and wanted[0] == world.version[0] and wanted[1] > 0
            return verdict(None if undecided else (*world.version, 0)[:2] >= wanted)
        if name.startswith("airflow.") and module.endswith(".TriggerRule") and last.isupper():
            return Str(last.lower())
        if name.startswith("airflow.") and (found := self._shared(module, last)):
            return found
        table = world.it.catalog.named(name)
        if table and (facts := table.makes_dag):
            return _Constructor(lambda args: new_team_dag(world, name, facts, args))
        if (
            table
            and table.operator
            and table.operator.decorator
            and not name.startswith("airflow.")
        ):
            return TaskDecorator(world, name, table.operator)
        words = world.it.catalog.words
        in_library = name.startswith("airflow.") and operators.is_operator_name(words, name)
        if (table and table.operator and not table.operator.decorator) or in_library:
            # Every path to a class gives one value, so that either of two imports can have run.
            legacy = name in words.airflow_1_operators
            return self._once(
                (last, legacy, table, name.startswith("airflow.")),
                lambda: operators.OperatorClass(world, name),
            )
        return None

    def _once(self, key: Hashable, make: Callable[[], Value | None]) -> Value | None:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _shared(self, module: str, name: str) -> Value | None:
        # `airflow.models.dag` and `airflow.utils.task_group` are modules, not the decorators.
        if name in _ALSO_MODULES and not _DECORATOR_MODULES.fullmatch(module):
            return None
        return self._once(name, lambda: self._make(name))

    def _make(self, name: str) -> Value | None:
        world, it = self.world, self.world.it
        if name in ("task", "setup", "teardown"):
            facts = it.catalog.type("airflow.task").operator
            assert facts is not None
            return TaskDecorator(world, name, facts).but(marks=(name,))
        classes: dict[str, Callable[[], Value]] = {
            "dag": lambda: DagDecorator(world),
            "task_group": lambda: GroupDecorator(world),
            "asset": lambda: AssetDecorator(world),
            "XCom": lambda: XComClass(world),
            "XComModel": lambda: XComClass(world, is_table=True),
            "get_current_context": lambda: ContextGetter(world),
            "Variable": lambda: VariableClass(world),
            "DAG": lambda: _Constructor(lambda args: new_dag(world, args)),
            "TaskGroup": lambda: _Constructor(lambda args: new_group(world, args)),
        }
        functions: dict[str, Callable[[Args], Value]] = {
            "chain": lambda args: wiring.chain(world, args),
            "chain_linear": lambda args: wiring.chain_linear(world, args),
            "cross_downstream": lambda args: wiring.chain_linear(world, args),
            "Label": lambda args: wiring.Label(world),
            "EdgeModifier": lambda args: wiring.Label(world),
            "context_wrapper": lambda args: TaskList(world, tasks_in(args.first)),
            "XComArg": self._result,
            "PokeReturnValue": lambda args: PokeResult(args.get(1, "xcom_value") or NONE),
            "determine_kwargs": lambda args: args.get(2, "kwargs") or PLAIN,
            "result": lambda args: args.first,
            "import_string": self._imported,
        }
        if name in classes:
            return classes[name]()
        return Builtin(functions[name]) if name in functions else None

    def _imported(self, args: Args) -> Value:
        module, _, name = (known_text(args.get(0, "dotted_path")) or "").rpartition(".")
        if not module or module[0] == ".":
            return UNKNOWN
        return self.world.it.attribute(import_module(self.world.it, module), name, args.node)

    def _result(self, args: Args) -> Value:
        operator = native(args.get(0, "operator"), TaskValue)
        key = self.world.it.text_of(args.get(1, "key") or Str(RETURN_KEY), args.node).text
        return Result(self.world, operator.task, args.node, key) if operator else UNKNOWN


def _may_be_ours(name: str, catalog: Catalog) -> bool:
    return name.startswith(
        (*catalog.operator_packages, STORAGE_MODULE, factory.PACKAGE)
    ) or name.endswith("_PLUS")
