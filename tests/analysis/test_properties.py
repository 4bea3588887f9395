"""Generated DAG programs: no crash, and neither names nor layout change a finding."""

import ast
import random
from string import Template

import pytest

from tests.analysis.harness import HEADER
from tests.support.files import write
from xcomlint.dags.analyse import Analyser
from xcomlint.model.facts import merge
from xcomlint.rules import run_rules
from xcomlint.source.disk import Disk
from xcomlint.source.sources import Sources

SOURCES = [
    "pd.read_csv('a')", "requests.get(URL).json()", "requests.get(URL).text", "open('a')", "[]",
    "PostgresHook().get_records('SELECT * FROM t')", "{}", "3", "'a/b'", "None", "vendor.get()",
    "ti.xcom_pull(task_ids='t0')", "ti.xcom_pull(task_ids='t9', key='k')",
    "$a", "$b", "$c", "$value",
]  # fmt: skip
FORMS = [
    "len(@)", "[@, @]", "{'k': @}", "@['k']", "@[0]", "@[:5]", "@[1:]", "json.dumps(@)", "str(@)",
    "[$x for $x in @]", "{$x: @ for $x in @}", "(@ if @ else @)", "(@ or @)", "(@ + @)", "list(@)",
    "@.to_dict()", "@.split(',')", "@.get('k', [])", "pd.DataFrame(@)", "helper(@)", "sorted(@)",
    "dict(@)", "(@ * @)", "zip(@, @)", "(@ in @)", "max(@)", "(lambda: @)()", "('%s' % @)", "[*@]",
    "{**@}", "'{}'.format(@)", "next(@)", "isinstance(@, list)", "range(@)", "Path(@)", "(not @)",
    "[$x for $x in @ if len($a) < 5]", "[$x for $x, $c in enumerate(@) if $x < 5]", "min(3, @)",
    "f'{$a} {$b!r:>3}'", "(@).setdefault(@, [])", "sum(@, [])", "map(str, @)", "(@).ok",
]  # fmt: skip
SIMPLE = [
    "$a = @", "$b = @", "$c += @", "$a, $b = @", "$a, *$b = @", "$a.append(@)", "$b['k'] = @",
    "$c.update(@)", "ti.xcom_push(key='k', value=@)", "return @", "del $a[@]", "$b.extend(@)",
    "del $a[5:]", "$a.clear()", "$c: list[pd.DataFrame] = @", "assert @", "raise ValueError(@)",
]  # fmt: skip
BLOCKS = ["if @:", "if len($a) < 9:", "for $x in @:", "while @:", "with @ as $c:", "try:"]
NAMES = {"a": "first", "b": "second", "c": "third", "x": "each", "value": "given"}
MISLEADING = {"a": "df", "b": "password", "c": "daten_größe", "x": "row_id", "value": "records"}


def fill(rng, text, depth=2):
    first, *rest = text.split("@")
    parts = (
        fill(rng, rng.choice(FORMS), depth - 1)
        if depth and rng.random() < 0.6
        else rng.choice(SOURCES)
        for _ in rest
    )
    return first + "".join(f"({part}){after}" for part, after in zip(parts, rest, strict=True))


def block(rng, depth):
    lines = []
    for _ in range(rng.randint(1, 4)):
        if depth and rng.random() < 0.35:
            head = fill(rng, rng.choice(BLOCKS))
            tail = {"try:": ["except KeyError:"], "if": ["else:"]}.get(head.split()[0], [])
            for line in (head, *tail):
                lines += [line, *("    " + each for each in block(rng, depth - 1))]
        else:
            lines.append(fill(rng, rng.choice(SIMPLE)))
    return lines


def program(rng):
    lines = ["def helper($x):", "    return $x"]
    for number in range(3):
        body = ["$a, $b, $c = [], {}, ''", *block(rng, 2), fill(rng, "return @")]
        lines += [
            "@task",
            f"def t{number}($value=None, ti=None):",
            *("    " + each for each in body),
        ]
    wiring = rng.choice(["t2(t1(t0()))", "t0() >> [t1(), t2()]", "t2(t1.expand($value=t0()))"])
    return Template("\n".join([*lines, "with DAG('d'):", f"    {wiring}", ""]))


def findings(root, text):
    write(root, {"flow.py": text.encode()})
    facts = Analyser(Sources(str(root), Disk())).analyse(str(root / "flow.py"), (2,))
    assert not facts.problems
    return [(each.code, each.task_id, each.key) for each in run_rules(merge([facts]))]


@pytest.mark.parametrize("seed", range(4))
def test_names_and_layout_change_nothing(tmp_path, seed):
    rng, found = random.Random(seed), 0
    for _ in range(25):
        template = program(rng)
        text = HEADER + template.substitute(NAMES)
        expected = findings(tmp_path, text)
        found += len(expected)
        assert findings(tmp_path, HEADER + template.substitute(MISLEADING)) == expected, text
        assert findings(tmp_path, ast.unparse(ast.parse(text))) == expected, text
        saved = "\ufeff" + text.replace("    ", "\t").replace("\n", "  # note\r\n\r\n")
        assert findings(tmp_path, saved) == expected, text
    assert found > 10
