import random

from xcomlint.fix.code.word_index import WordIndex


def test_no_file_that_holds_the_name_is_left_out():
    chance = random.Random(1)

    def text(length):
        return "".join(chance.choices("ab_-. '\né", k=length))

    files = {f"{number}.py": text(30).encode() for number in range(40)}
    index = WordIndex(files)
    for name in (text(chance.randint(1, 5)) for _ in range(300)):
        holding = {path for path, data in files.items() if name.encode() in data}
        assert holding <= index.may_hold(name), name


def test_other_files_are_left_out():
    index = WordIndex({"a.py": b"DAG('daily_sales')", "b.py": b"DAG('stock')"})
    assert index.may_hold("sales") == {"a.py"}
