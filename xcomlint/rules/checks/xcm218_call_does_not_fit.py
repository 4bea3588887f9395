"""A task's call does not fit its function.

A decorated task with a missing or unknown argument stops the file from loading. `PythonOperator`
drops the `op_kwargs` that its callable does not take, and fails at run time on a parameter that
nothing fills. The context's names, such as `params` and `ds`, are reserved as parameters, and
differ between Airflow 2 and 3. A task in a virtualenv, another interpreter or a container gets no
`ti`. A function under `@task` only makes a task: called while a task runs, or passed as a value,
its body does not run. The rule is silent where another decorator may change the arguments.

Bad:

```python
def gross(net, rate):
    print(net * rate)

with DAG("invoice"):
    PythonOperator(task_id="gross", python_callable=gross, op_kwargs={"net": 100, "rates": 2})
```

Good:

```python
def gross(net, rate):
    print(net * rate)

with DAG("invoice"):
    PythonOperator(task_id="gross", python_callable=gross, op_kwargs={"net": 100, "rate": 2})
```
"""

from collections.abc import Iterator

from xcomlint.model.facts import MisuseKind
from xcomlint.model.finding import Finding
from xcomlint.rules.misuses import misuse_findings
from xcomlint.rules.project import ProjectModel

CODE = "XCM218"

MATCH = "pass one argument for each parameter of the function, or give the parameter a default"
TEXTS = {
    MisuseKind.CALL_STOPS_FILE: (
        "the call of {task} does not fit its function, so Airflow cannot load the DAG: {detail}",
        MATCH,
    ),
    MisuseKind.CALL_FAILS_TASK: (
        "{task} fails when it calls its function: {detail}",
        MATCH,
    ),
    MisuseKind.GROUP_ARGUMENTS: (
        "this call does not fit its group's function, so Airflow cannot load the DAG: {detail}",
        MATCH,
    ),
    MisuseKind.OTHER_INTERPRETER: (
        "{task} runs in another interpreter and fails, because {detail}",
        "pass what it pulls as an argument, and return what it pushes",
    ),
    MisuseKind.CALLABLE_IS_CALLED: (
        "the `python_callable` of {task} is what a call gives, and no function, so Airflow cannot "
        "load the DAG",
        "pass the function itself, without brackets, and its arguments in `op_kwargs`",
    ),
    MisuseKind.TASK_CALLED_IN_TASK: (
        "{detail} is a task function, so this call in {task} gives a placeholder and runs nothing",
        "call it in the DAG and pass its result, or run its plain function with `.function(...)`",
    ),
    MisuseKind.TASK_AS_CALLABLE: (
        "{detail} is a task function, so as the callable of {task} its body never runs",
        "drop the `@task` decorator, or call the function in the DAG instead of the operator",
    ),
    MisuseKind.TASK_NOT_CALLED: (
        "{detail}",
        "call the task function, with brackets, and use what that call gives",
    ),
}


def check(project: ProjectModel) -> Iterator[Finding]:
    return misuse_findings(project, CODE, TEXTS)
