"""XCM214, XCM215 and XCM205: values that are absent, or that arrive otherwise than expected."""

import textwrap

import pytest

from tests.rules.harness import check

TASKS = """
import json
from airflow.exceptions import AirflowSkipException
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.python import PythonSensor
import vendor

@task
def make():
    return vendor.fetch()

@task
def other():
    return vendor.fetch()

@task.branch
def choose(params=None):
    return "make" if params["new"] else "other"

@task
def may_skip(params=None):
    if not params["new"]:
        raise AirflowSkipException
    return ["a"]

@task
def listed():
    return ["a", "b"]

@task
def part(n):
    return f"part-{n}"
"""
AFTER_BRANCH = "choose() >> [make(), other()] >> use()"
PULL = "ti.xcom_pull(task_ids='make')"


def dag(wiring, body, rule="none_failed", more=""):
    reader = f"@task(trigger_rule={rule!r})\ndef use(given=None, ti=None, params=None):\n"
    body, wiring = (textwrap.indent(textwrap.dedent(each), "    ") for each in (body, wiring))
    return f"{TASKS}\n{textwrap.dedent(more)}\n{reader}{body}\n\nwith DAG('d'):\n{wiring}\n"


def expect(line, code):
    return f"{line}  # expect: {code}" if code else line


# Whether the reader runs: its only parent skipped; skipped beside a success; failed.
@pytest.mark.parametrize(
    ("rule", "alone", "beside"),
    [
        ("all_success", False, False),
        ("all_done", True, True),
        ("always", True, True),
        ("none_failed", True, True),
        ("none_failed_min_one_success", False, True),
        ("one_success", False, True),
        ("one_done", True, True),
        ("one_failed", True, True),
        ("none_skipped", True, True),
        ("all_failed", True, False),
        ("all_skipped", True, False),
    ],
)
def test_trigger_rules(tmp_path, rule, alone, beside):
    for wiring, runs in (("use(may_skip())", alone), ("other() >> use(may_skip())", beside)):
        check(tmp_path, dag(wiring, expect("len(given)", runs and "XCM214"), rule))


@pytest.mark.parametrize(
    "use",
    [
        "v['a']",
        "v.get('a')",
        "len(v)",
        "'a' in v",
        "a, b = v",
        "print(*v)",
        "vendor.send(**v)",
        "'at ' + v",
        "v > 0",
        "f'{v:,}'",
        "json.loads(v)",
        "sorted(v)",
        "sum([v, 1])",
        "max(v, 1)",
        "','.join(v)",
        "[0 for _ in params['days'] if v[0]]",
        "(lambda found: found[0])(v)",
    ],
)
def test_uses_that_fail_on_none(tmp_path, use):
    check(tmp_path, dag(AFTER_BRANCH, f"v = {PULL}\n{use}  # expect: XCM214"))


@pytest.mark.parametrize(
    "use",
    [
        "print(v, f'{v}', str(v), '%s' % v, v == 1, [v], vendor.send(v))",
        "v and v['a']",
        "v['a'] if v is not None else 0",
        "(v or ti.xcom_pull(task_ids='other'))['a']",
        "if v is None:\n    v = ti.xcom_pull(task_ids='other')\nv['a']",
        "if not v:\n    raise AirflowSkipException\nv['a']",
        "if not params['new']:\n    exit(99)\nv['a']",
        "assert v\nv['a']",
        "if isinstance(v, dict):\n    v['a']",
        "if params['new']:\n    v['a']",
        "if ti.xcom_pull(task_ids='other'):\n    return\nv['a']",
        "try:\n    v['a']\nexcept TypeError:\n    raise AirflowSkipException",
        "[each['a'] for each in filter(None, [v])]",
        "for each in (v, ti.xcom_pull(task_ids='other')):\n    if each:\n        each['a']",
        "next(each for each in (v, ti.xcom_pull(task_ids='other')) if each)['a']",
    ],
)
def test_uses_that_allow_for_none(tmp_path, use):
    check(tmp_path, dag(AFTER_BRANCH, f"v = {PULL}\n{use}"))


GATE = "ShortCircuitOperator(task_id='gate', python_callable=vendor.ready{})"
JOIN = "EmptyOperator(task_id='join', trigger_rule='none_failed')"


@pytest.mark.parametrize(
    ("wiring", "rule", "runs"),
    [
        (f"choose() >> [make(), other()] >> {JOIN} >> use()", "all_success", True),
        (
            f"choose() >> [make(), other()] >> {JOIN} >> {GATE.format('')} >> use()",
            "all_success",
            False,
        ),
        (
            "c, m = choose(), make(); c >> [m, o := other()]; o >> m >> use()",
            "none_failed_min_one_success",
            False,
        ),
        ("may_skip() >> make() >> use()", "none_failed", True),
        ("listed() >> make() >> use()", "none_failed", False),
        (f"{GATE.format('')} >> make() >> use()", "none_failed", False),
        (
            f"{GATE.format(', ignore_downstream_trigger_rules=False')} >> make() >> use()",
            "none_failed",
            True,
        ),
        (
            "PythonSensor(task_id='s', python_callable=bool, soft_fail=True) >> make() >> use()",
            "none_failed",
            True,
        ),
        (
            "BashOperator(task_id='s', bash_command='test -e a || exit 99') >> make() >> use()",
            "none_failed",
            True,
        ),
        ("other() >> make() >> use().as_teardown()", "all_success", True),
        ("make() >> other() >> use()", "all_done", False),
        (
            "BashOperator(task_id='s', bash_command='exit 1') >> make() >> other() >> use()",
            "all_done",
            True,
        ),
        ("part.expand(n=other()) >> make() >> use()", "none_failed", True),
        ("part.expand(n=listed()) >> make() >> use()", "none_failed", False),
        ("m = make(); m >> other() >> use().as_teardown(setups=m)", "all_success", False),
        ("make() >> use.override(trigger_rule=vendor.RULE)()", "all_done", False),
    ],
)
def test_ways_to_lose_the_producer(tmp_path, wiring, rule, runs):
    check(tmp_path, dag(wiring, expect(f"{PULL}['a']", runs and "XCM214"), rule))


@pytest.mark.parametrize(
    ("body", "rule", "runs"),
    [
        ("PUSH\nif vendor.run():\n    raise ValueError", "all_done", False),
        ("if vendor.run():\n    raise ValueError\nPUSH", "all_done", True),
        ("if vendor.run():\n    PUSH\n    raise ValueError", "all_success", True),
        ("try:\n    vendor.run()\nexcept OSError:\n    PUSH\n    raise", "one_failed", False),
        ("try:\n    vendor.run()\n    PUSH\nexcept OSError:\n    PUSH", "all_success", False),
        ("if vendor.run():\n    PUSH", "all_success", False),
    ],
)
def test_a_key_counts_from_its_push(tmp_path, body, rule, runs):
    body = textwrap.indent(body.replace("PUSH", "ti.xcom_push('k', 'a')"), "    ")
    read = expect("ti.xcom_pull('work', key='k').upper()", runs and "XCM214")
    check(tmp_path, dag("work() >> use()", read, rule, f"@task\ndef work(ti=None):\n{body}"))


def test_a_mapped_task_pushes_its_key_only_on_failure(tmp_path):
    more = """
        @task
        def work(n, ti=None):
            try:
                vendor.run()
            except OSError:
                ti.xcom_push("error", "a")
                raise
    """
    read = expect("ti.xcom_pull('work', key='error', map_indexes=0)[0]", "XCM214")
    check(tmp_path, dag("work.expand(n=make()) >> use()", read, "all_success", more))


def test_a_key_from_a_failure_callback(tmp_path):
    more = "def note(context):\n    context['ti'].xcom_push('error', 'a')"
    wiring = "make.override(on_failure_callback=note)() >> use()"
    read = "ti.xcom_pull('make', key='error').upper()"
    check(tmp_path, dag(wiring, expect(read, "XCM214"), "all_done", more))
    check(tmp_path, dag(wiring, read, "one_failed", more))


def test_no_test_helps_a_keyed_argument(tmp_path):
    more = "@task\ndef keyed(ti=None):\n    ti.xcom_push('k', 1)"
    wiring = "k = keyed()\nmay_skip() >> k\nuse(k['k'])  # expect: XCM214"
    (finding,) = check(tmp_path, dag(wiring, "print(given or 0)", more=more))
    assert "XComNotFound" in finding.message


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("{{ V.a }}", "XCM214"),
        ("{{ V | length }}", "XCM214"),
        ("{{ V | join(',') }}", "XCM214"),
        ("{{ V | default('x') }}", "XCM214"),
        ("{% for each in V %}{{ each }}{% endfor %}", "XCM214"),
        ("{{ V }} {{ V | int }} {{ V | tojson }} {{ V.a | default(1) }}", None),
        ("{{ V | default('x', true) }}", None),
        ("{% if V %}{{ V.a }}{% endif %}", None),
        ("{{ V.a if V is not none else 0 }}", None),
    ],
)
def test_none_in_templates(tmp_path, template, code):
    command = template.replace("V", PULL)
    bash = f'BashOperator(task_id="b", bash_command="echo {command}", trigger_rule="none_failed")'
    check(tmp_path, dag(expect(f"choose() >> [make(), other()] >> {bash}", code), "pass"))


MAPPED = "part.expand(n=make()) >> use()"
BOTH = "ti.xcom_pull(task_ids=['make', 'other'])"


@pytest.mark.parametrize(
    ("wiring", "read", "code"),
    [
        (MAPPED, "len(ti.xcom_pull('part'))", "XCM215"),
        (MAPPED, "ti.xcom_pull('part')[0]", "XCM215"),
        (MAPPED, "','.join(ti.xcom_pull('part') or [])", "XCM215"),
        (MAPPED, "print(ti.xcom_pull('part', map_indexes=None))", "XCM215"),
        (MAPPED, "len(ti.xcom_pull(['part']))", None),
        (MAPPED, "v = ti.xcom_pull('part'); len(v if isinstance(v, list) else [v])", None),
        ("use(part.expand(n=make()))", "len(given)", None),
        ("part.expand(n=[1]) >> use()", "list(ti.xcom_pull('part'))", "XCM215"),
        ("part.expand(n=[1, 2]) >> use()", "list(ti.xcom_pull('part'))", None),
        ("may_skip() >> use()", "print(ti.xcom_pull('may_skip', default=[]))", "XCM215"),
        ("may_skip() >> use()", "len(ti.xcom_pull('may_skip', default=[], map_indexes=-1))", None),
        ("make() >> use()", "print(ti.xcom_pull('make', key='maybe', default=0))", "XCM215"),
        ("may_skip() >> use()", "len(v := ti.xcom_pull('may_skip', default=[])), not v", "XCM215"),
        ("make() >> use()", "print(ti.xcom_pull('make', default=0))", None),
        (AFTER_BRANCH, f"sum({BOTH})", "XCM215"),
        (AFTER_BRANCH, f"[each['a'] for each in {BOTH}]", "XCM215"),
        (AFTER_BRANCH, f"[each['a'] for each in {BOTH} if each]", None),
        (AFTER_BRANCH, f"sum(filter(None, {BOTH}))", None),
        (AFTER_BRANCH, f"print({BOTH})", None),
        (AFTER_BRANCH, f"print({BOTH}[0])", "XCM215"),
        (AFTER_BRANCH, f"print({BOTH}[0] if params['new'] else 0)", None),
        (AFTER_BRANCH, "print(ti.xcom_pull(['make'])[0])", None),
        ("[make(), may_skip()] >> use()", "len(ti.xcom_pull(['make', 'may_skip'])[0])", None),
        ("[make(), other()] >> use()", f"sum({BOTH})", None),
        ("make() >> use()", "ti.xcom_pull('make', include_prior_dates=True) + 1", "XCM215"),
        ("make() >> use()", "ti.xcom_pull('make', include_prior_dates=True, map_indexes=-1)", None),
    ],
)
def test_what_airflow_3_answers(tmp_path, wiring, read, code):
    rule = "all_success" if "expand" in wiring else "none_failed"
    check(tmp_path, dag(wiring, expect(read, code), rule), airflow=3)
    check(tmp_path, dag(wiring, read, rule), airflow=2)


def test_a_mapped_group_with_one_copy_gives_the_bare_value(tmp_path):
    more = "@task_group\ndef group(n):\n    return part(n)"
    wiring = "use(group.expand(n=make()))"
    check(tmp_path, dag(expect(wiring, "XCM215"), "len(given)", "all_success", more), airflow=3)
    check(tmp_path, dag(wiring, "len(given)", "all_success", more), airflow=2)


def test_a_task_mapped_over_nothing_gives_none_only_on_airflow_2(tmp_path):
    wiring = "use(part.expand(n=make()))"
    check(tmp_path, dag(wiring, expect("len(given)", "XCM214")), airflow=2)
    check(tmp_path, dag(wiring, "len(given)"), airflow=3)


def test_an_unpacked_list_was_written_for_its_holes(tmp_path):
    read = f"new, old = {BOTH}\nnew['a']  # expect: XCM214"
    check(tmp_path, dag(AFTER_BRANCH, read), airflow=3)


@pytest.mark.parametrize(
    ("producer", "expression", "read", "code"),
    [
        ("listed", "V", "len(given)", "XCM205"),
        ("listed", "V", "json.loads(given)", "XCM205"),
        ("listed", "V | tojson", "[each for each in given]", "XCM205"),
        ("listed", "V | length", "given > 1", "XCM205"),
        ("listed", "V | tojson", "json.loads(given)[0].upper()", None),
        ("listed", "V | join(',')", "given.split(',')", None),
        ("listed", "V", "json.loads(given.replace(\"'\", '\"'))", None),
        ("listed", "V", "if isinstance(given, str):\n    given = eval(given)\ngiven[0]", None),
        ("listed", "V", "if given is None:\n    return", None),
        ("may_skip", "V", "if not given:\n    return", "XCM205"),
        ("may_skip", "V", "if not given or given == 'None':\n    return", None),
        ("may_skip", "V or ''", "if not given:\n    return", None),
    ],
)
def test_rendered_text(tmp_path, producer, expression, read, code):
    template = "{{ " + expression.replace("V", f"ti.xcom_pull('{producer}')") + " }}"
    check(tmp_path, dag(expect(f"{producer}() >> use({template!r})", code), read))


@pytest.mark.parametrize(
    ("conf", "read", "code"),
    [
        ("{'files': TEMPLATE}", "context['dag_run'].conf['files'][0]", "XCM205"),
        ("{'files': TEMPLATE}", "[name for name in context['params']['files']]", "XCM205"),
        ("{'files': TEMPLATE}", "len((context['dag_run'].conf or {}).get('files', []))", "XCM205"),
        ("{'files': TEMPLATE}", "print(context['dag_run'].conf['files'])", None),
        ("{'names': TEMPLATE}", "context['dag_run'].conf['files'][0]", None),
        ("{'files': found}", "context['dag_run'].conf['files'][0]", None),
        ("TEMPLATE", "pass", "XCM205"),
    ],
)
def test_conf_of_a_triggered_dag(tmp_path, conf, read, code):
    conf = conf.replace("TEMPLATE", "\"{{ ti.xcom_pull('listed') }}\"")
    trigger = f"TriggerDagRunOperator(task_id='t', trigger_dag_id='child', conf={conf})"
    child = f"@task\ndef load(**context):\n    {read}\n\nwith DAG('child'):\n    load()\n"
    parent = dag("found = listed()\n" + expect(f"found >> {trigger}", code), "pass")
    check(tmp_path, {"dag.py": parent, "dag_child.py": child})


def test_a_rendered_list_has_no_holes(tmp_path):
    wiring = f'choose() >> [make(), other()] >> use("{{{{ {BOTH} }}}}")'
    check(tmp_path, dag(wiring, expect("given['a']", "XCM212")), airflow=3)
