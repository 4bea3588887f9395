"""The laws of `join`, on values drawn at random from a fixed seed."""

import random
from functools import reduce

import pytest

from tests.analysis.harness import only_dag, task_source, tasks_of
from xcomlint import limits
from xcomlint.catalog.load import load_catalog
from xcomlint.interp.values.bulk import Bulk
from xcomlint.interp.values.joins import identity, is_none, join, join_all, options, present
from xcomlint.interp.values.kinds import (
    FORGOTTEN,
    NONE,
    PLAIN,
    UNKNOWN,
    Const,
    Data,
    External,
    Map,
    Seq,
    Str,
)
from xcomlint.interp.values.regions import Region
from xcomlint.model.names import HOLE
from xcomlint.model.payload import PayloadKind

REGION = Region()
TEXT = load_catalog().type("text")
BULKS = [
    Bulk(kind, "data", (), weak=weak)
    for kind in (PayloadKind.FILE, PayloadKind.HTTP)
    for weak in (False, True)
]
HEAVY = [Data(TEXT, None, bulk) for bulk in BULKS]
ALWAYS_KEPT = [
    *(NONE, Const(None, "skipped"), Const(None, "failed"), UNKNOWN, PLAIN, FORGOTTEN),
    *HEAVY,
    Map({"rows": HEAVY[0]}, REGION),
    Str(HOLE, None, (HEAVY[0],)),
]
POOL = [
    *ALWAYS_KEPT,
    *(Str(f"t{n % 10}") for n in range(14)),
    *(Const(n % 10) for n in range(14)),
    *(Map({"n": Const(n)}, REGION) for n in range(25)),
    *(Seq("list", [], REGION) for _ in range(15)),
    *(Str(HOLE), External("a"), External("a"), Data(TEXT, None), Data(TEXT, None, small=True)),
]


def meaning(value):
    return set(map(identity, options(value)))


def samples(seed):
    chance = random.Random(seed)
    return chance, [chance.sample(POOL, chance.randint(1, 60)) for _ in range(60)]


def joined_in_any_grouping(chance, values):
    if len(values) == 1:
        return values[0]
    cut = chance.randrange(1, len(values))
    return join(*(joined_in_any_grouping(chance, part) for part in (values[:cut], values[cut:])))


def test_order_and_grouping_do_not_matter():
    chance, drawn = samples(1)
    for values in drawn:
        shuffled = chance.sample(values, len(values))
        expected = meaning(join_all(values))
        assert meaning(reduce(join, shuffled)) == expected
        assert meaning(joined_in_any_grouping(chance, shuffled)) == expected


def test_joining_a_part_again_changes_nothing():
    chance, drawn = samples(2)
    for values in drawn:
        whole = join_all(values)
        part = join_all(chance.sample(values, chance.randint(1, len(values))))
        assert meaning(join(whole, part)) == meaning(whole)


def test_nones_unknowns_and_bulk_are_never_lost():
    for values in samples(3)[1]:
        wanted = {identity(each) for each in values if each in ALWAYS_KEPT}
        assert wanted <= meaning(join_all(values))


def test_the_options_are_bounded():
    families = ([Str(f"t{n}"), Const(n), Map({}, REGION)] for n in range(1_000))
    joined = join_all([NONE, *(each for family in families for each in family)])
    assert len(options(joined)) == 4 and len(present(joined)) == 3


def test_many_strings_stay_a_string_or_none():
    joined = join_all([NONE, *(Str(f"t{n}") for n in range(limits.CONSTANT_OPTIONS + 1))])
    none, text = options(joined)
    assert is_none(none) and text.text == HOLE


def test_the_ninth_dict_keeps_its_fields():
    dicts = [Map({"n": Const(n)}, REGION) for n in range(9)]
    assert options(join_all(dicts)) == tuple(dicts)


CODES = ", ".join(f"'Z{n}'" for n in range(8_000))


@pytest.mark.parametrize("literal", ["{%s}", "[%s]", "set([%s])"])
def test_a_literal_of_8000_constants_costs_few_steps(tmp_path, monkeypatch, literal):
    monkeypatch.setattr(limits, "PARSE_STEPS", 1_000)
    source = (
        f"CODES = {literal % CODES}\nwith DAG('d'):\n    EmptyOperator(task_id=f't{{len(CODES)}}')"
    )
    dag = only_dag(tmp_path, source)
    assert dag.complete and dag.tasks[0].task_id == "t8000"


def test_a_set_holds_each_member_once(tmp_path):
    body = "ti.xcom_push(key=f\"k{len({'a', 'b', 'a', *['b', 'c']})}\", value=1)"
    assert tasks_of(tmp_path, task_source(body))["t0"].pushes[0].key == "k3"
