import pytest

from xcomlint.interp.payload.sql import UNBOUNDED, most_rows
from xcomlint.model.names import HOLE


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT * FROM t WHERE a = 1", UNBOUNDED),
        ("SELECT a, count(*) FROM t GROUP BY a", UNBOUNDED),
        ("SELECT sum(a) OVER (PARTITION BY b) FROM t", UNBOUNDED),
        ("SELECT a, (SELECT max(b) FROM u) FROM t", UNBOUNDED),
        ("SELECT * FROM t JOIN (SELECT * FROM u LIMIT 1) v ON true", UNBOUNDED),
        ("SELECT * FROM t -- LIMIT 5", UNBOUNDED),
        ("SELECT * FROM t WHERE note = 'limit 5'", UNBOUNDED),
        ("SELECT * FROM t LIMIT ALL", UNBOUNDED),
        ("CREATE TEMP TABLE u AS SELECT 1; SELECT lower(a) FROM t", UNBOUNDED),
        (f"SELECT * FROM {HOLE} WHERE d = '{{{{ ds }}}}' AND a = %s", UNBOUNDED),
        ("SELECT * FROM t LIMIT 7;", 7),
        ("SELECT * FROM `p.d.t` LIMIT 7", 7),
        ("SELECT TOP 7 * FROM t", 7),
        ("SELECT * FROM t FETCH FIRST 7 ROWS ONLY", 7),
        ("SELECT * FROM (SELECT * FROM t LIMIT 7) u", 7),
        ("WITH u AS (SELECT * FROM t LIMIT 7) SELECT * FROM u", 7),
        ("SELECT count(*), max(a) FROM t", 1),
        ("SELECT now()", 1),
        ("SELECT count(*) FROM t UNION ALL SELECT count(*) FROM u", 2),
        ("SELECT * FROM t LIMIT %(n)s", 0),
        ("INSERT INTO t SELECT * FROM u", 0),
        ("WITH u AS (SELECT * FROM v) DELETE FROM t", 0),
        ("SELECT * INTO b FROM a", 1),
        ("SELECT * FROM jobs.refresh(1)", None),
        ("EXEC report", None),
        (HOLE, None),
    ],
)
def test_most_rows(sql, rows):
    assert most_rows(sql) == rows
