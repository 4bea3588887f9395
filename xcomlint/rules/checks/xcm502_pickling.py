"""XCom pickling is switched on.

Whoever can write an XCom row can then run code in every task that pulls it. Pickling also lets any
object into the metadata database, however large, and Airflow 3 has removed it. Files that set up
tests are passed over, and so is the `airflow.cfg` of Airflow 1.10, where pickling was the default.

Bad:

```sh
export AIRFLOW__CORE__ENABLE_XCOM_PICKLING=True
```

Good:

```sh
export AIRFLOW__CORE__ENABLE_XCOM_PICKLING=False
```
"""

from collections.abc import Iterator

from xcomlint.model.deployment import PICKLING, in_config_file, is_true, may_be
from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel

CODE = "XCM502"


def check(project: ProjectModel) -> Iterator[Finding]:
    settings = project.deployment.settings(PICKLING)
    variables = [each for each in settings if not in_config_file(each)]
    overridden = may_be(variables, lambda value: not is_true(value))
    pinned = {dag.airflow_version[0] for dag in project.flow.dags if dag.airflow_version}
    for setting in settings:
        on_airflow_1 = pinned == {1} if pinned else setting.from_airflow_1
        if setting.for_tests or (on_airflow_1 and in_config_file(setting)):
            continue
        if is_true(setting.value or "") and not (overridden and in_config_file(setting)):
            yield Finding(
                CODE,
                setting.span,
                "XCom pickling is switched on: whoever can write a row can run code in the tasks "
                "that pull it, and Airflow 3 has removed the option",
                "set it to `False`, and push JSON values or the paths of stored files",
            )
