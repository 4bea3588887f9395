"""A task pushes a password, a token or a connection URI.

XCom values are neither encrypted nor masked. The secret stays in the metadata database and its
backups, and anybody who may view the DAG can read it in the UI and through the API. Paging tokens
and the names of secrets are fine.

Bad:

```python
from airflow.hooks.base import BaseHook

@task
def login_details():
    return BaseHook.get_connection("partner").password

@task
def upload(password):
    print(len(password))

with DAG("partner_upload"):
    upload(login_details())
```

Good:

```python
from airflow.hooks.base import BaseHook

@task
def upload(conn_id):
    print(len(BaseHook.get_connection(conn_id).password))

with DAG("partner_upload"):
    upload("partner")
```
"""

from collections.abc import Iterator

from xcomlint.model.finding import Finding
from xcomlint.rules.project import ProjectModel
from xcomlint.rules.pushes.reporting import push_finding, pushed, readers_of
from xcomlint.rules.wording import listed

CODE = "XCM401"


def check(project: ProjectModel) -> Iterator[Finding]:
    for site in project.push_sites.values():
        # A push that fails stores nothing.
        uses = [use for use in site if use.push.content.secret and not project.refused_part(use)]
        if not uses:
            continue
        push = uses[0].push
        secret = push.content.secret
        assert secret is not None
        readers = readers_of(project, uses)
        who = listed(reader.task.task_id for reader in readers) or "the task that needs it"
        finding = Finding(
            CODE,
            push.span,
            f"{pushed(uses, secret.text)}, which XCom stores and shows in clear text",
            f"fetch the secret in {who}, and push at most the id of its connection or Variable",
            trail=(secret._replace(text=f"{secret.text} is read here"),),
        )
        yield push_finding(finding, uses, readers)
