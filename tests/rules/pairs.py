"""Producer and reader pairs: every kind of value, passed in every way, and used in many.

The linter gets one reader task for each pair. A task costs Airflow about a second, so there one
task for each way runs the same lines, each in a `try` of its own.
"""

import random
import textwrap
from typing import NamedTuple

from tests.rules.examples import IMPORTS

VALUES = {
    "number": "3",
    "text": "'3'",
    "encoded": "json.dumps({'name': 'a', 'size': 1})",
    "record": "{'name': 'a', 'size': 1, 'inner': {'depth': 2}}",
    "numbered": "{0: 'a', 1: 'b'}",
    "names": "['a', 'b']",
    "numbers": "[1, 2, 3]",
    "records": "[{'name': 'a'}, {'name': 'b'}]",
    "pair": "('a', 1)",
    "point": "Point('a', 1)",
    "tags": "{'a', 'b'}",
}
MAPPED = ("number", "text", "record")
USES = """\
v['name']
v['nmae']
v['colour']
v['inner']['depth']
v['inner']['width']
v[0]
v[5]
v[0]['name']
v[:1]
v.get('name')
v.name
v.upper()
v.split(',')
v.append(1)
v.items()
v.count(1)
len(v)
int(v)
sum(v)
max(v)
list(v)
round(v)
', '.join(v)
json.loads(v)
json.dumps(v)
json.dumps({'all': v})
os.path.join('/srv', v)
dict(**v)
v + 1
v > 2
v + ['c']
'at ' + v
f'{v}'
f'{v:,}'
'name' in v
[each for each in v]
[each['name'] for each in v]
[each.upper() for each in v]
[name for name, size in [v]]
len(v) if isinstance(v, (list, dict, str)) else 0
v['name'] if isinstance(v, dict) and 'name' in v else None
len(v or [])
v and str(v)""".splitlines()
JINJA_USES = """\
V
V.name
V['nmae']
V.inner.depth
V.inner.width
V[0]
V[0].name
V.name | default('x')
V.get('name')
V.upper()
V | length
V | join(',')
V | first
V | tojson
V + 1
V > 2
'name' in V
(V or []) | length""".splitlines()


class Source(NamedTuple):
    """One way to get one producer's value."""

    way: str
    value: str
    pull: str = ""  # the call that a reader makes, or
    argument: str = ""  # the argument that it is given


class Pair(NamedTuple):
    source: Source
    use: str

    @property
    def in_jinja(self):
        return "V" in self.use

    @property
    def template(self):
        return "{{ " + self.use.replace("V", self.source.pull) + " }}"


def _pull(task_id, more=""):
    return f"ti.xcom_pull(task_ids={task_id!r}{more})"


SOURCES = [
    *(Source("argument", name, argument=f"made[{name!r}]") for name in VALUES),
    *(Source("pull", name, _pull(name)) for name in VALUES),
    *(Source("key", name, _pull("keyed", f", key={name!r}")) for name in VALUES),
    *(Source("list", name, _pull([name])) for name in MAPPED),
    *(Source("mapped", name, argument=f"made['many_{name}']") for name in MAPPED),
    *(Source("mapped", name, _pull(f"many_{name}")) for name in MAPPED),
    *(Source("mapped", name, _pull(f"many_{name}", ", map_indexes=1")) for name in MAPPED),
    *(Source("text", name, argument=repr("{{ " + _pull(name) + " }}")) for name in MAPPED),
    Source("bash", "text", _pull("bash")),
    Source("skipped", "record", _pull("skipped")),
    Source("skipped", "record", argument="made['skipped']"),
]
PRODUCERS = f"""
import json
import os
from typing import NamedTuple
from airflow.exceptions import AirflowSkipException

class Point(NamedTuple):
    name: str
    size: int

@task
def keyed(ti=None):
{"".join(f"    ti.xcom_push(key={key!r}, value={text}){chr(10)}" for key, text in VALUES.items())}
@task
def skipped(params=None):
    if params["skip"]:
        raise AirflowSkipException
    return {VALUES["record"]}
"""


def sample_pairs(seed, count):
    pairs = [Pair(source, use) for source in SOURCES for use in USES]
    pairs += [Pair(source, use) for source in SOURCES if source.pull for use in JINJA_USES]
    return random.Random(seed).sample(pairs, count)


def to_lint(pairs):
    """The reader of pair N has the id `reader_N`."""
    functions, calls = [], []
    for number, pair in enumerate(pairs):
        name, source = f"reader_{number}", pair.source
        if pair.in_jinja:
            command = f"bash_command={pair.template!r}, trigger_rule='none_failed'"
            calls.append(f"ready >> BashOperator(task_id={name!r}, {command})")
            continue
        body = f"    v = {source.pull or 'given'}\n    print({pair.use})\n"
        functions.append(f"@task(trigger_rule='none_failed')\ndef {name}(given, ti=None):\n{body}")
        calls.append(f"ready >> {name}({source.argument or None})")
    return _dag_file(functions, calls)


def to_run(pairs):
    """Task `reader` returns, by each pair's number, its error or what its use gave."""
    sources = [source for source in SOURCES if source.argument]
    lines = []
    for number, pair in enumerate(pairs):
        source = pair.source
        if pair.in_jinja:
            use = f"context['task'].render_template({pair.template!r}, context)"
        else:
            use = pair.use
            got = (
                f"given[{sources.index(source)}]" if source.argument else f"pulled({source.pull!r})"
            )
            lines.append(f"v = fresh({got})")
        lines.append(
            f"try:\n    seen['{number}'] = [None, repr({use})]\n"
            f"except Exception as error:\n    seen['{number}'] = [type(error).__name__, '']"
        )
    reader = f"""
@task(trigger_rule="none_failed")
def reader(given, ti=None, **context):
    import copy, functools
    context["ti"], seen = ti, {{}}
    pulled = functools.cache(lambda call: eval(call, {{"ti": ti}}))
    fresh = lambda v: copy.deepcopy(v) if type(v) in (list, dict, set) else v
{textwrap.indent(chr(10).join(lines), "    ")}
    return seen
"""
    return _dag_file([reader], [f"ready >> reader([{', '.join(s.argument for s in sources)}])"])


def _dag_file(functions, calls):
    producers = [f"@task\ndef {name}():\n    return {value}\n" for name, value in VALUES.items()]
    producers += [f"@task\ndef many_{name}(n):\n    return {VALUES[name]}\n" for name in MAPPED]
    made = [f"{name!r}: {name}()" for name in (*VALUES, "keyed", "skipped")]
    made += [f"'many_{name}': many_{name}.expand(n=[1, 2])" for name in MAPPED]
    wiring = [
        f"made = {{{', '.join(made)}}}",
        "ready = EmptyOperator(task_id='ready', trigger_rule='none_failed')",
        "[*made.values(), BashOperator(task_id='bash', bash_command='echo 3')] >> ready",
        *calls,
    ]
    dag = "with DAG('pairs', params={'skip': True}):\n" + textwrap.indent("\n".join(wiring), "    ")
    return "\n".join([IMPORTS, PRODUCERS, *producers, *functions, dag, ""])
