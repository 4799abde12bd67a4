"""glheap sim against Cachegrind and Callgrind."""
import random
import re
from pathlib import Path

import pytest

from harness import build, need, run
from simulated import simulate, total_levels

SQL = """CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO t SELECT i, printf('%x-%0200d', i * 2654435761 % 1000003, i) FROM n;
CREATE INDEX by_name ON t(name);
SELECT count(DISTINCT substr(name, 1, 4)) FROM t;"""
COMMANDS = {"gzip": ["gzip", "-kf", "words"], "xz": ["xz", "-2", "-T1", "-kf", "words"],
            "sqlite": ["sqlite3", ":memory:", SQL]}


def peer(tool, command):
    """The totals of a Valgrind tool's file by event, with its text."""
    need("valgrind")
    run("valgrind", f"--tool={tool}", f"--{tool}-out-file=peer.out", "--D1=32768,8,64",
        f"--cache-sim={'yes' if tool == 'cachegrind' else 'no'}", *command)
    text = Path("peer.out").read_text()
    events, totals = (re.search(rf"^{key}: (.*)", text, re.M)[1].split()
                      for key in ("events", "summary"))
    return dict(zip(events, map(int, totals))), text


def test_the_librarys_own_accesses_are_not_counted():
    Path("churn.c").write_text("""#include <stdlib.h>
        int main(void) { for (int i = 0; i < 200000; i++) free(*(void *volatile[]){malloc(40)}); }""")
    program = build(Path("churn.c").resolve())
    totals, _ = peer("cachegrind", [program])
    # Cachegrind also counts the dynamic loader's start.
    assert sum(total_levels(simulate(program))) == pytest.approx(totals["Dr"] + totals["Dw"],
                                                                 rel=0.02)


@pytest.mark.full
@pytest.mark.parametrize("name", COMMANDS)
def test_misses_instructions_and_calls_are_within_one_percent(name):
    command = COMMANDS[name]
    need(command[0])
    chosen = random.Random(1)
    words = [chosen.randbytes(chosen.randint(1, 5)).hex() for _ in range(5000)]
    Path("words").write_text(" ".join(chosen.choices(words, k=150000)))
    profile = simulate(*command, options=["--l1=32K,8,64", "--calls"])

    totals, _ = peer("cachegrind", command)
    assert sum(total_levels(profile)[1:]) == pytest.approx(totals["D1mr"] + totals["D1mw"], rel=0.01)
    totals, text = peer("callgrind", command)
    simulation = profile["simulation"]
    assert simulation["total"]["instructions"] == pytest.approx(totals["Ir"], rel=0.01)
    calls = sum(map(int, re.findall(r"^calls=(\d+)", text, re.M)))
    assert sum(call["calls"] for call in simulation["calls"]) == pytest.approx(calls, rel=0.01)
