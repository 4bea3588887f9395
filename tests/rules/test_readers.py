"""XCM212 and XCM213: the type and the fields of a value, against what its reader does."""

import textwrap

import pytest

from tests.rules.harness import check, lint

HEAD = """
import datetime, json, os, copy, contextlib, collections, enum, typing
import pandas as pd
import vendor

class Point(typing.NamedTuple):
    x: int
    y: int

class Stage(str, enum.Enum):
    LIVE = "live"

class Counts(typing.TypedDict):
    rows: int
"""
RECORD = '{"table": "orders", "row_count": 3}'
ENCODED = f"json.dumps({RECORD})"


def pair(made, used):
    """The reader gets the value as `v`. `made` is an expression, or a body that returns it."""
    made = made if "return" in made else f"return {made}"
    producer, reader = (textwrap.indent(textwrap.dedent(each), "    ") for each in (made, used))
    return (
        f"{HEAD}\n@task\ndef make(params=None):\n{producer}\n"
        f"@task\ndef use(v, params=None):\n{reader}\n"
        "with DAG('d'):\n    use(make())\n"
    )


WRONG_TYPE = [
    (ENCODED, "v.get('table')"),
    (ENCODED, "(v or {}).get('table')"),
    (ENCODED, "[row for row in v]"),
    (ENCODED, "pd.DataFrame(v)"),
    ("json.dumps(vendor.fetch())", "v['table']"),
    ("pd.DataFrame({'a': [1]}).to_json()", "v.head()"),
    ("pd.DataFrame({'a': [1]}).to_dict('records')", "v.to_csv('out.csv')"),
    ("pd.DataFrame({'a': [1]})", "print(1 if v else 2)"),
    ("f'/srv/{params[1]}.csv'", "v.exists()"),
    ("params['day'].isoformat()", "v.year"),
    ("str(params['n'])", "range(v)"),
    ("str(params['n'])", "f'{v:.2f}'"),
    ("len(params['rows'])", "len(v)"),
    ("int(params['n'])", "'rows: ' + v"),
    ("len(params['rows'])", "print(v == '0')"),
    ("datetime.date.today()", "v.split('-')"),
    ("datetime.datetime.now()", "datetime.datetime.fromisoformat(v)"),
    ("{'at': datetime.datetime.now()}", "json.dumps(v)"),
    ("datetime.datetime.now().isoformat()", "print(v < datetime.datetime.now())"),
    ("[1, 2]", "print(v == 0)"),
    ("[{'id': 1}]", "','.join(each['id'] for each in v)"),
    ("True", "v['ok']"),
    (RECORD, "v.table"),
    (RECORD, "v[0]"),
    (RECORD, "open(v)"),
    (RECORD, "os.path.join('/srv', v)"),
    (RECORD, "[row['table'] for row in v]"),
    (RECORD, "v['table'] + 1"),
    (RECORD, "v['row_count'].strip()"),
    ("{'a': 1, 'b': 2}", "sum(v)"),
    ("[1, 2]", "', '.join(v)"),
    ("[1, 2]", "v.items()"),
    ("[1, 2]", "vendor.send(**v)"),
    ("[1, 2]", "v['total'] = 3"),
    ("{'a', 'b'}", "v[0]"),
    ("1, 2, 3", "a, b = v"),
    ("1, 2", "v[2]"),
    ("Point(1, 2)", "v.x"),
    ("Stage.LIVE", "v.value"),
    ("collections.Counter(params['words'])", "v.most_common(3)"),
    (ENCODED, "try:\n    print(1)\n    print(2)\n    v['table']\nexcept Exception:\n    pass"),
    (RECORD, "isinstance(v, dict)\nv[0]"),
    (ENCODED, "try:\n    v['table']\nexcept KeyError:\n    pass"),
    (ENCODED, "try:\n    v['table']\nexcept Exception:\n    raise"),
]
MISSING_FIELD = [
    (RECORD, "v['rows']"),
    (RECORD, "v.pop('rows')"),
    (RECORD, "v['rows'] += 1"),
    (RECORD, "v.get('rowCount')"),
    (RECORD, "dict(v)['rows']"),
    (RECORD, "v.copy()['rows']"),
    (RECORD, "(v or {})['rows']"),
    (RECORD, "[v[name] for name in ('rows',)]"),
    (RECORD, "(lambda row: row['rows'])(v)"),
    (RECORD, "copy.deepcopy(v)['rows']"),
    (RECORD, "for _ in params['days']:\n    v['rows']"),
    (RECORD, "if params['loud']:\n    v['rows']"),
    (RECORD, "if isinstance(v, dict):\n    v['rows']"),
    (RECORD, "try:\n    v['row_cuont']\nexcept Exception:\n    pass"),
    (ENCODED, "json.loads(v)['rows']"),
    ("dict(table='orders')", "v['rows']"),
    ("Counts(rows=1)", "v['row']"),
    (f"[{RECORD} for _ in params['days']]", "sum(each['rows'] for each in v)"),
    (f"[{RECORD}]", "sorted(v, key=lambda each: each['rows'])"),
    (f"{{name: {RECORD} for name in params['names']}}", "[each['rows'] for each in v.values()]"),
    (f"'a', {RECORD}", "name, found = v; found['rows']"),
    (f"found = {RECORD}\nvendor.log(found)\nreturn found", "v['row_counts']"),
    ("{1: 'a'}", "v.get(1)"),
    ("{n: 0 for n in range(3)}", "v[2]"),
    ("{'by_year': {2025: 1}}", "v['by_year'][2025]"),
]
FINE = [
    (RECORD, "v['table'].upper(), v['row_count'] + 1, v.get('owner'), 'owner' in v"),
    (RECORD, "v.get('rowcount') or v.get('row_count')"),
    (RECORD, "v['rows'] = 1\nv['rows']"),
    (RECORD, "v.__setitem__('rows', 1)\nv['rows']"),
    (RECORD, "{**v, 3: 'x'}[3], collections.defaultdict(int, v)[3]"),
    (RECORD, "v[0] = 1\nv[0]"),
    (RECORD, "v.update(params['more'])\nv['rows']"),
    (RECORD, "v = {**v, 'rows': 1}\nv['rows']"),
    (RECORD, "v |= {'rows': 1}\nv['rows']"),
    (RECORD, "vendor.fill(v)\nv['owner']"),
    (RECORD, "for day in params['days']:\n    if day:\n        v['last']\n    v['last'] = day"),
    (RECORD, "if v.get('failed'):\n    v['reason']"),
    (RECORD, "if 'reason' not in v:\n    return\nv['reason']"),
    (RECORD, "if v['table'] == 'users':\n    v['email']"),
    (RECORD, "with contextlib.suppress(KeyError):\n    v['owner']"),
    (RECORD, "match v:\n    case str():\n        v.upper()"),
    (RECORD, "v = json.loads(v) if type(v) is str else v"),
    (RECORD, "while isinstance(v, str):\n    v = json.loads(v)"),
    (RECORD, "if hasattr(v, 'to_dict'):\n    v = v.to_dict()"),
    (RECORD, "if not isinstance(v, list):\n    raise TypeError\nv[0]"),
    (RECORD, "assert isinstance(v, list)\nv[0]"),
    (RECORD, "try:\n    v = json.loads(v)\nexcept TypeError:\n    pass"),
    (RECORD, "try:\n    v = json.loads(v)\nexcept Exception:\n    pass"),
    (RECORD, "'%(table)s' % v, 'got %s' % v"),
    (ENCODED, "v = json.loads(v)\nv['table'], len(v)"),
    (ENCODED, "len(v), v[:80], 'orders' in v, v.encode()"),
    (ENCODED, "if isinstance(v, str):\n    v = {}\nv.get('a')"),
    (f"json.dumps({ENCODED})", "json.loads(json.loads(v))['table']"),
    (ENCODED, "json.loads(v, object_hook=vendor.Row).table"),
    (f"if params['n']:\n    return {RECORD}\nreturn 'nothing'", "v['table'], v.upper()"),
    (f"found = {RECORD}\nvendor.fill(found)\nreturn found", "v['owner']"),
    (f"found = {RECORD}\nfound[params['k']] = 1\nreturn found", "v['owner']"),
    ("found = collections.defaultdict(int)\nreturn found", "v['owner']"),
    ("vendor.fetch()", "v['a'], v[0], json.loads(v), v + 1"),
    ("'abc'", "[letter.upper() for letter in v], v[0], v * 2, v in (0, '')"),
    ("datetime.datetime.now()", "v.year, v.add(days=1), f'{v:%d}', datetime.datetime.now() - v"),
    ("'a/b'", "vendor.root / v"),
    ("[[1], [2]]", "sum(v, [])"),
    (f"[{RECORD}, {RECORD}]", "max(v, key=lambda each: each['row_count'])"),
    ("[{'a': 1}, {'b': 2}]", "for row in v:\n    if params[1]:\n        row['b']"),
    ("1, 2, 3", "a, *rest = v"),
    ("Point(1, 2)", "x, y = v\nPoint(*v).x"),
    ("[(1, 2)]", "v[0] + (3,)"),
    ("{1: 'a'}", "v['1'], v.get(1) or v.get('1'), {int(k): x for k, x in v.items()}[1]"),
    ("{'a', 'b'}", "json.dumps(sorted(v)), json.dumps(v, default=list)"),
]


def marked(used, code):
    """The mark goes on the last line that uses the value."""
    lines = used.split("\n")
    last = max(number for number, line in enumerate(lines) if "v" in line)
    lines[last] += f"  # expect: {code}"
    return "\n".join(lines)


@pytest.mark.parametrize(("made", "used"), WRONG_TYPE)
def test_wrong_type(tmp_path, made, used):
    check(tmp_path, pair(made, marked(used, "XCM212")))


@pytest.mark.parametrize(("made", "used"), MISSING_FIELD)
def test_missing_field(tmp_path, made, used):
    check(tmp_path, pair(made, marked(used, "XCM213")))


@pytest.mark.parametrize(("made", "used"), FINE)
def test_reader_that_fits(tmp_path, made, used):
    check(tmp_path, pair(made, used))


def test_the_message_names_both_ends(tmp_path):
    (finding,) = check(tmp_path, pair(ENCODED, "v['table']  # expect: XCM212"))
    assert finding.message == (
        "the return value of `make` arrives as JSON text, but task `use` takes field `table` from "
        "it: that raises TypeError"
    )
    assert [note.text for note in finding.related] == [
        "pushed by `make` here",
        "pulled by `use` here",
    ]


def test_a_failing_read_hides_no_later_one(tmp_path):
    used = """
        count = v.get("rowcount")  # expect: XCM213
        if not count:
            return
        print(v["tabel"], v["owner"])  # expect: XCM213, XCM213
        print(v["table"] + 1)  # expect: XCM212
    """
    check(tmp_path, pair(RECORD, used))


def test_one_fault_gives_one_finding(tmp_path):
    used = """
        count = v["row_count"]  # expect: XCM212
        print(count + 1, count["x"])
    """
    check(tmp_path, pair(f"[{RECORD}]", used))


def test_did_you_mean_is_an_edit(tmp_path):
    code = """
        @task
        def make():
            return {"bucket": "lake"}

        @task
        def use(found):
            print(found["bukcet"])  # expect: XCM213

        with DAG("d"):
            use(make()) >> BashOperator(
                task_id="b", bash_command="ls {{ ti.xcom_pull('make').buckets }}"  # expect: XCM213
            )
    """
    findings = check(tmp_path, code)
    lines = (tmp_path / "dag.py").read_text().splitlines()
    for finding, wrong in zip(findings, ("bukcet", "buckets"), strict=True):
        (((span, _), meant),) = finding.corrections
        assert (lines[span.line - 1][span.column - 1 : span.end_column - 1], meant) == (
            wrong,
            "bucket",
        )


def test_every_way_of_passing(tmp_path):
    code = """
        class Count(BaseOperator):
            def execute(self, context):
                context["ti"].xcom_push(key="stats", value={"rows": 1})
                return {"table": "orders"}

        class Report(BaseOperator):
            template_fields = ("found",)

            def __init__(self, found, **kwargs):
                super().__init__(**kwargs)
                self.found = found

            def execute(self, context):
                print(self.found["name"])  # expect: XCM213

        def stats_of(context):
            return context["ti"].xcom_pull(task_ids="count", key="stats")

        def by_helper(**context):
            print(stats_of(context)["lines"])  # expect: XCM213

        def by_keyword(**kwargs):
            print(kwargs["found"]["name"])  # expect: XCM213

        def by_key_alone(ti):
            print(ti.xcom_pull(key="stats")["lines"])  # expect: XCM213

        def alert(context):
            print(stats_of(context)["lines"])  # expect: XCM213

        @task(multiple_outputs=True)
        def relay(found):
            return {"all": [found], "one": found}

        @task
        def each(item):
            print(item["name"])  # expect: XCM213

        @task
        def one(item):
            print(item["name"])  # expect: XCM213

        @task
        def listed(found):
            return [found]

        with DAG("d"):
            count = Count(task_id="count")
            Report(task_id="report", found=count.output)
            count >> PythonOperator(task_id="a", python_callable=by_helper)
            count >> BashOperator(task_id="e", bash_command="true", on_success_callback=alert)
            count >> PythonOperator(task_id="b", python_callable=by_key_alone)
            given = {"found": count.output}
            PythonOperator(task_id="c", python_callable=by_keyword, op_kwargs=given)
            one(relay(count.output)["one"])
            each.expand(item=listed(count.output))
    """
    check(tmp_path, code, airflow=2)


def test_shared_code_may_serve_several_values(tmp_path):
    code = """
        @task
        def files():
            return {"path": "a"}

        @task
        def tables():
            return {"table": "a"}

        @task
        def report(found, params=None):
            if params["files"]:
                print(found["path"])
            print(found["table"])  # expect: XCM213

        with DAG("d"):
            report(files())
            report(tables())
    """
    (finding,) = check(tmp_path, code)
    assert [use.task_id for use in finding.uses] == ["report"]


@pytest.mark.parametrize(
    ("setting", "made", "used"),
    [
        ("enable_xcom_pickling = True", "{1: 'a'}", "v[1]"),
        ("enable_xcom_pickling = True", "Point(1, 2)", "v.x"),
        ("xcom_backend = ours.Backend", ENCODED, "v['table']"),
    ],
)
def test_another_codec_may_keep_the_type(tmp_path, setting, made, used):
    files = {"dag.py": pair(made, used), "airflow.cfg": f"[core]\n{setting}\n"}
    assert {each.code for each in lint(tmp_path, files, airflow=2)} <= {"XCM502"}


TEMPLATES = [
    ("{{ V.owner }}", "XCM213"),
    ("{{ V.owner or 'x' }}", "XCM213"),
    ("{{ V.owner.name | default('x') }}", "XCM213"),
    ("{{ V.tabel | default('x') }}", "XCM213"),
    ("{{ V.get('tables') }}", "XCM213"),
    ("{{ V.items }}", "XCM213"),
    ("{% set found = V %}{{ found.owner }}", "XCM213"),
    ("{% for part in V['items'] %}{{ part.size }}{% endfor %}", "XCM213"),
    ("{{ V['items'] | map(attribute='size') | join(' ') }}", "XCM213"),
    ("{{ (V['items'] | first).size }}", "XCM213"),
    ("{{ V.table.name }}", "XCM212"),
    ("{{ V.table > 1 }}", "XCM212"),
    ("{{ V['items'].path }}", "XCM212"),
    ("{{ V.split(',') }}", "XCM212"),
    ("{{ macros.json.loads(V) }}", "XCM212"),
    ("{{ V.table.upper() }} {{ V['items'][0].path }} {{ V.items() | list }}", None),
    ("{{ V.day.year }} {{ V.day.strftime('%Y') }} {{ V.day | ds }}", None),
    ("{{ V.owner | default('x') }} {{ V.get('owner') }}", None),
    ("{% if V.owner is defined %}{{ V.owner }}{% endif %}", None),
    ("{% if 'owner' in V %}{{ V.owner }}{% endif %}", None),
    ("{% set found = V %}{% if found is string %}{{ found.upper() }}{% endif %}", None),
    ("{{ V.upper() if V is string else V.table }}", None),
    ("{% set owner = V.owner %}{{ owner | default('x') }}", None),
    ("{% set found = V %}{% set found = params %}{{ found.owner }}", None),
    ("{% set found = V %}{% do found.update({'owner': 1}) %}{{ found.owner }}", None),
    ("{% for name, part in V.items() %}{{ name.upper() }}{% endfor %}", None),
]


@pytest.mark.parametrize(("template", "code"), TEMPLATES)
def test_templates(tmp_path, template, code):
    command = template.replace("V", "ti.xcom_pull(task_ids='make')")
    text = f"""
        from datetime import date

        @task
        def make():
            return {{"table": "orders", "day": date.today(), "items": [{{"path": "a"}}]}}

        with DAG("d"):
            make() >> BashOperator(
                task_id="b",
                bash_command="echo {command}",{f"  # expect: {code}" if code else ""}
            )
    """
    check(tmp_path, text)


def test_a_template_file_is_reported_on_its_line(tmp_path):
    code = """
        @task
        def make():
            return {"table": "orders"}

        with DAG("d"):
            make() >> BashOperator(task_id="b", bash_command="load.sh")
    """
    script = "{% set found = ti.xcom_pull('make') %}\necho {{ found.name }} # expect: XCM213\n"
    check(tmp_path, {"dag.py": code, "load.sh": script})


@pytest.mark.parametrize(
    ("read", "on_2", "on_3"),
    [
        ("json.dumps(ti.xcom_pull(task_ids='part'))", "XCM212", None),
        ("json.dumps({'all': parts})", "XCM212", "XCM212"),
        ("parts + ['x']", "XCM212", "XCM212"),
        ("parts.sort()", "XCM212", "XCM212"),
        ("parts == 'a'", "XCM212", "XCM212"),
        ("ti.xcom_pull(task_ids='part', map_indexes=[0]).upper()", "XCM212", "XCM212"),
        ("ti.xcom_pull(task_ids=['part'])[0].upper()", None, None),
        ("ti.xcom_pull(task_ids='part', map_indexes=1).upper()", None, None),
        ("ti.xcom_pull(task_ids='part', map_indexes=params['some'])[0].upper()", None, None),
        ("parts[:1] + list(parts), parts == ['a'], parts.count('a'), ','.join(parts)", None, None),
    ],
)
@pytest.mark.parametrize("airflow", [2, 3])
def test_results_of_a_mapped_task(tmp_path, read, on_2, on_3, airflow):
    code = on_2 if airflow == 2 else on_3
    text = f"""
        import json

        @task
        def part(n):
            return f"part-{{n}}"

        @task
        def use(parts, ti=None, params=None):
            print({read}){f"  # expect: {code}" if code else ""}

        with DAG("d"):
            use(part.expand(n=[1, 2]))
    """
    check(tmp_path, text, airflow=airflow)


@pytest.mark.parametrize(
    ("pull", "on_2", "on_3"),
    [
        ("ti.xcom_pull(['one'])", "XCM212", "XCM212"),
        ("ti.xcom_pull('part')", "XCM212", None),
        ("ti.xcom_pull('part') | join(' ')", None, None),
        ("ti.xcom_pull(['one'])[0]", None, None),
    ],
)
def test_a_sequence_written_into_a_command(tmp_path, pull, on_2, on_3):
    for airflow, code in ((2, on_2), (3, on_3)):
        text = f"""
            @task
            def part(n):
                return "a.csv"

            with DAG("d"):
                [part.expand(n=[1, 2]), part.override(task_id="one")(1)] >> BashOperator(
                    task_id="b",
                    bash_command="cat {{{{ {pull} }}}}",{f"  # expect: {code}" if code else ""}
                )
        """
        check(tmp_path, text, airflow=airflow)


def test_items_that_mapping_makes(tmp_path):
    code = """
        @task
        def sizes():
            return {"a": 1}

        @task
        def names():
            return ["a"]

        @task
        def by_pair(item):
            print(item["a"])  # expect: XCM212

        @task
        def by_map(item):
            print(item["size"])  # expect: XCM213

        with DAG("d"):
            by_pair.expand(item=sizes())
            by_map.expand(item=names().map(lambda name: {"name": name}))
    """
    check(tmp_path, code)
