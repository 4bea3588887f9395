"""One task from its settings: the call of an operator, or of a decorated function."""

import re

from xcomlint.dags.build.decorators import TaskDecorator, function_in
from xcomlint.dags.build.operators import OperatorClass
from xcomlint.dags.build.tasks import TaskValue
from xcomlint.dags.factory.code import imported, resolve, resolve_callbacks
from xcomlint.dags.factory.settings import Settings
from xcomlint.dags.state import DagState, native
from xcomlint.dags.world import World
from xcomlint.interp.values.arguments import Args
from xcomlint.interp.values.joins import is_unknown, known_text, walk
from xcomlint.interp.values.kinds import PLAIN, Class, External, Map, Str, Value
from xcomlint.model.dag import Runs
from xcomlint.source.signature import signature_of

_RESULT = re.compile(r"""\+([\w.-]+)(?:\[['"](.*)['"]\])?""")
_OUTPUT = re.compile(r"(.+?)\.output.*|.*XcomArg\(+(.*?)\).*")
# The start of the keys that name a function, and the argument that it becomes.
_CHECKS = {
    "execution_date_fn": "execution_date_fn",
    "response_check": "response_check",
    "success_check": "success",
    "failure_check": "failure",
}


class Tasks:
    """Makes the tasks of one DAG, each of which may take the result of an earlier one."""

    def __init__(self, world: World, dag: DagState) -> None:
        self._world = world
        self._it = world.it
        self._dag = dag
        self.made: dict[str, Value] = {}  # by their names in the file

    def make(self, name: str, settings: Settings) -> None:
        it = self._it
        resolve_callbacks(it, settings)
        for key, argument in _CHECKS.items():
            if argument == key or argument not in settings.values:
                resolve(it, settings, key, argument)
        for variable in walk([settings.values.pop("variables_as_arguments", PLAIN)]):
            if type(variable) is Map and (
                key := known_text(variable.entries.get("attribute")) or ""
            ):
                settings.values[key] = PLAIN
        is_decorated = "decorator" in settings.values and "operator" not in settings.values
        self.made[name] = self._decorated(settings) if is_decorated else self._operator(settings)

    def _operator(self, settings: Settings) -> Value:
        it, dotted = self._it, known_text(settings.values.get("operator"))
        operator = imported(it, dotted, settings.node_of("operator"))
        if is_unknown(operator) or type(operator) is External:
            operator = OperatorClass(self._world, dotted or "unknown")
        if _calls_function(operator):
            resolve(it, settings, "python_callable")
        expand = settings.part("expand")
        args = settings.part("partial").over(settings)._replace(node=settings.node)
        args = args.without(["operator", "expand", "partial"])
        if not (expand.values or expand.unseen):
            return it.call(operator, args.as_args())
        for key in expand.values:
            if found := _OUTPUT.fullmatch(expand.text(key) or ""):
                self._put_output(expand, key, found[1] or found[2])
        return it.call_method(
            it.call_method(operator, "partial", args.as_args()), "expand", expand.as_args()
        )

    def _put_output(self, expand: Settings, key: str, task_id: str) -> None:
        task = self._dag.by_id.get(task_id)
        if task and native(task.value, TaskValue):
            expand.values[key] = self._it.attribute(task.value, "output", expand.node_of(key))

    def _decorated(self, settings: Settings) -> Value:
        it = self._it
        resolve(it, settings, "python_callable")
        function = function_in(settings.values.setdefault("python_callable", PLAIN))
        if function:
            own = signature_of(function.undecorated.node).by_position
        else:
            own = [key for key in settings.values if _RESULT.fullmatch(settings.text(key) or "")]
        options = settings.without([*own, "decorator", "expand", "partial"])
        decorated = it.call(self._decorator(settings), options.as_args())
        expand = settings.part("expand")
        if not (expand.values or expand.unseen):
            arguments = settings.without(settings.values.keys() - set(own))
            return it.call(decorated, self._with_results(arguments))
        fixed = it.call_method(decorated, "partial", self._with_results(settings.part("partial")))
        return it.call_method(fixed, "expand", self._with_results(expand, settings))

    def _decorator(self, settings: Settings) -> Value:
        """`@task.x` is also known as the function `x_task`."""
        it, node = self._it, settings.node_of("decorator")
        dotted = known_text(settings.values["decorator"])
        decorator = imported(it, dotted, node)
        if not is_unknown(decorator) and type(decorator) is not External:
            return decorator
        task = it.external("airflow.task")
        assert isinstance(task, TaskDecorator)
        return task.attribute(it, (dotted or "").rpartition(".")[2].removesuffix("_task"), node)

    def _with_results(self, arguments: Settings, task: Settings | None = None) -> Args:
        """`+name` is the result of a task that was made earlier."""
        args = arguments._replace(node=(task or arguments).node).as_args()
        for key in arguments.values:
            found, node = _RESULT.fullmatch(arguments.text(key) or ""), arguments.node_of(key)
            if found and found[1] in self.made:
                result = self.made[found[1]]
                args.keywords[key] = (
                    self._it.item(result, Str(found[2]), node) if found[2] else result
                )
            elif found and found[1].isidentifier():
                self._dag.gap(node, f"dag-factory has not made `{found[1]}` yet", edges=True)
        return args


def _calls_function(operator: Value) -> bool:
    bases = operator.foreign_bases if type(operator) is Class else [operator]
    return any(
        isinstance(base, OperatorClass) and Runs(base.facts.runs) is not Runs.LIBRARY
        for base in bases
    )
