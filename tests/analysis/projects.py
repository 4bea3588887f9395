"""Generated projects: DAG files that share modules, module state, helpers and an operator."""

from string import Template

IMPORTS = """\
import copy
import json
import logging
import requests as $requests
import pandas as $pd
from airflow import DAG as $DAG
from airflow.decorators import task as $task
from airflow.exceptions import AirflowSkipException as $Skip
from airflow.models import BaseOperator as $Base, Variable as $Variable
from airflow.operators.python import PythonOperator as $Python, get_current_context as $context
"""
NAMES = {
    "requests": "requests", "pd": "pandas", "DAG": "DAG", "task": "task", "Base": "BaseOperator",
    "Skip": "AirflowSkipException", "Variable": "Variable", "Python": "PythonOperator",
    "context": "get_current_context", "state": "state", "helpers": "helpers",
}  # fmt: skip
ALIASES = {name: f"alias_{number}" for number, name in enumerate(NAMES)}

STATE = """
IDS = ["first"]
NAME = "second"
ROWS = {}
LAST = None
class Settings:
    key = "k"
    seen = []
def register(name):
    IDS.append(name)
    return name
def remember(value):
    global LAST
    LAST = value
def counter():
    found = []
    def add(value):
        found.append(value)
        return found
    return add
gather = counter()
note = Settings.seen.append
"""
AT_IMPORT = [
    "$state.register('second')", "$state.IDS.append('third')", "$state.Settings.key = 'other'",
    "$state.LAST = 'second'", "$state.ROWS['id'] = 'third'", "$state.gather('second')", "pass",
    "$state.note('third')", "COPY = list($state.IDS)", "import plugin", "pass", "pass",
    "$Variable.get('mode')", "$state.remember('first')", "$state.IDS = ['first', 'third']",
]  # fmt: skip
VALUES = [
    "$pd.read_csv('a')", "$requests.get('https://example.com/things').json()", "'first'", "given",
    "'second'", "[given]", "{'id': given}", "$state.ROWS", "$state.LAST", "$state.Settings.key",
    "list($state.IDS)", "$state.IDS[-1]", "box", "len(box)", "None", "f'{given}'", "Box(given)",
    "$state.Settings.seen", "$Variable.get('mode')", "given", "box", "$state.NAME",
    "f'{given}_a'", "'k' + str(given)", "'{}s'.format(given)", "given == 'first'", "given['id']",
    "given.get('name')", "given.upper()", "isinstance(given, dict)", "open(f'{given}.csv').read()",
    "'config'", "''", "dict(box[0])", "{given: 1}", "given is None", "given + 1", "given or 'k'",
    "counts",
]  # fmt: skip
STATEMENTS = [
    "box.append(@)", "kept.append(@)", "given = @", "logging.info(@)", "$state.ROWS['x'] = @",
    "$state.remember(@)", "given = $state.gather(@)", "if @: return @", "if not @: raise $Skip",
    "for each in @: box.append(each)", "given = Box(@).value", "Box(box).put(@)", "given = kept",
    "$Variable.set('mode', @)", "if @: raise ValueError", "box = [@]", "given = json.dumps(@)",
    "while @: given = @", "bump(counts)", "if counts['seen']: return @", "swap(counts, @)",
    "given = counts.pop('seen', @)", "given = copy.deepcopy(Box(@)).value", "if @: fail(given)",
    "for _ in @: given = bump(counts) or @", "try: given = @\nfinally: box.append(given)",
]  # fmt: skip
XCOM = [
    "$context()['ti'].xcom_push($state.Settings.key, @)",
    "given = $context()['ti'].xcom_pull(task_ids=@)",
    "given = $context()['ti'].xcom_pull(task_ids='first', key='k')",
    "given = $context()['ti'].xcom_pull(task_ids='frist')",
    "given = $context()['ti'].task_id",
]
CALLS = [
    "given = CALL", "CALL", "for _ in range(3): CALL", "for _ in $pd.read_csv('b').values: CALL",
    "try: given = CALL\nexcept ValueError: pass", "try: CALL\nexcept Exception: pass",
    "if $Variable.get('mode'): given = CALL", "box.append(CALL)",
    "try: given = 'second'; given = CALL\nexcept KeyError: return given",
]  # fmt: skip
BOX = """
class Box:
    def __init__(self, value):
        self.value = value
    def put(self, value):
        self.value.append(value)
def bump(counts):
    counts["turns"] += 1
    counts["seen"] = True
def swap(counts, value):
    counts["seen"] = value
def fail(why):
    raise ValueError(why)
"""
STEP = """
class Step($Base):
    def __init__(self, given="a", **kwargs):
        super().__init__(**kwargs)
        self.given = given
    def execute(self, context):
        self.log.info(context["ti"].task_id)
        given, box, kept = self.given, [self.task_id], []
"""
HELPERS = 4


def filled(rng, text):
    first, *rest = text.split("@")
    return first + "".join(rng.choice(VALUES) + after for after in rest)


def body(rng, helpers, prefix="", xcom=0.08, indent=4):
    lines = ["counts = {'turns': 0, 'seen': False}"]
    for _ in range(rng.randint(2, 5)):
        if helpers and rng.random() < 0.55:
            call = f"{prefix}helper_{rng.randrange(helpers)}(@, {rng.choice(['box', '[]'])})"
            text = rng.choice(CALLS).replace("CALL", call)
        else:
            text = rng.choice(XCOM if rng.random() < xcom else STATEMENTS)
        lines += filled(rng, text).split("\n")
    return "".join(f"{' ' * indent}{line}\n" for line in [*lines, filled(rng, "return @")])


def dag_file(rng, number):
    imports = ["import state as $state", rng.choice(AT_IMPORT), "import helpers as $helpers"]
    lines = [*imports, "from helpers import Box, bump, fail, swap", rng.choice(AT_IMPORT)]
    for name in ("produce", "consume"):
        start = f"def {name}(given=None):\n    box, kept = [], []\n"
        lines.append(start + body(rng, HELPERS, "$helpers.", 0.5))
    texts = rng.choice(['"first", "config"', '"second", $state.NAME', '"k", ""'])
    one, other = (f"$helpers.helper_{rng.randrange(HELPERS)}" for _ in range(2))
    lines.append(f"""
with $DAG("dag_{number}"):
    made = [$Python(task_id=name, python_callable=produce) for name in $state.IDS]
    made >> $helpers.Step(task_id="step") >> $task(consume)({rng.choice(["1", "made[0].output"])})
    $helpers.shared_task()
    for given in ({texts}, "a"):
        $helpers.Step(task_id=f"step_{{{one}(given, [])}}", given=given)
        $task({other})({rng.choice(["given", "made[0].output"])}, [given])
""")
    return "\n".join(lines)


def project(rng, dag_files=3):
    """Templates by file name. `rendered` chooses what the imports are called."""
    helpers = ["import state as $state", rng.choice(AT_IMPORT), BOX]
    for number in range(HELPERS):
        helpers.append(f"def helper_{number}(given, box, kept=[]):\n{body(rng, number)}")
    start = "    given, box, kept = 'first', [], []\n"
    helpers += [
        f"@$task\ndef shared_task():\n{start}{body(rng, HELPERS)}",
        STEP + body(rng, HELPERS, indent=8),
    ]
    files = {
        "state.py": STATE,
        "plugin.py": "import state as $state\n$state.register('plugged')\n",
        "helpers.py": "\n".join(helpers),
        **{f"dag_{number}.py": dag_file(rng, number) for number in range(dag_files)},
    }
    return {name: Template(IMPORTS + text) for name, text in files.items()}


def rendered(templates, names=NAMES):
    return {name: template.substitute(names) for name, template in templates.items()}
