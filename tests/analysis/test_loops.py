"""`for` and `while` carry values alike, and only its cost decides whether a loop is unrolled."""

import pytest

from tests.analysis.harness import kind_pushed, task_source, tasks_of
from xcomlint import limits
from xcomlint.model.names import HOLE

READ = "pd.read_csv('/data/a.csv')"


@pytest.mark.parametrize("loop", ["for _ in vendor.files():", "while vendor.more():"])
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (f"a = b\n    b = {READ}", "dataframe"),
        (f"a = b\n    b = c\n    c = {READ}", "dataframe"),
        (f"if vendor.done(): return b\n    b = {READ}", "dataframe"),
        (f"if vendor.done(): a = b; break\n    b = {READ}", "dataframe"),
        (f"b = {READ}\n    a = len(b)", "light"),
        (f"b = 1\n    a = b\n    b = {READ}", "light"),
    ],
)
def test_a_value_reaches_a_later_turn(tmp_path, loop, body, kind):
    source = task_source(f"a = b = c = None\n{loop}\n    {body}\nreturn a")
    assert kind_pushed(tasks_of(tmp_path, source)["t0"]) == kind


def keys_pushed(root, before=""):
    body = f"for n in range(20):\n{before}    ti.xcom_push(key=f'k{{n}}', value=n)"
    return [push.key for push in tasks_of(root, task_source(body))["t0"].pushes]


def test_lines_do_not_stop_unrolling(tmp_path):
    spread = "    print(\n" + "        # a note\n" * 500 + "    )\n"
    assert keys_pushed(tmp_path, spread) == [f"k{n}" for n in range(20)]


def test_a_costly_loop_is_followed_as_a_whole_after_its_first_turn(tmp_path):
    costly = "    print()\n" * (limits.UNROLLED_STEPS // 20)
    assert keys_pushed(tmp_path, costly) == ["k0", f"k{HOLE}"]
