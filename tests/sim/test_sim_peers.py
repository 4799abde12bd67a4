"""glheap sim against Cachegrind and Callgrind."""
import random
import re
from pathlib import Path

import pytest

from harness import build, need, run
from simulated import simulate, total_levels

SQL = """CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
INSERT INTO t SELECT i, printf('%x-%0200d', i * 2654435761 % 1000003, i) FROM n;
CREATE INDEX by_name ON t(name);
SELECT count(DISTINCT substr(name, 1, 4)) FROM t;"""
COMMANDS = {"gzip": ["gzip", "-kf", "words"], "xz": ["xz", "-2", "-T1", "-kf", "words"],
            "sqlite": ["sqlite3", ":memory:", SQL]}
# With few ways, Cachegrind's own count for so short a run of SQLite moves by 8% with the size of
# the environment, which shifts the stack. With 64 it is steady.
WAYS = {"gzip": 8, "xz": 8, "sqlite3": 64}


def valgrind(tool, command, ways=8):
    """The text of a Valgrind tool's file, and its totals by event."""
    need("valgrind")
    run("valgrind", f"--tool={tool}", f"--{tool}-out-file=peer.out", f"--D1=32768,{ways},64",
        f"--cache-sim={'yes' if tool == 'cachegrind' else 'no'}", *command)
    text = Path("peer.out").read_text()
    events, totals = (re.search(rf"^{key}: (.*)", text, re.M)[1].split()
                      for key in ("events", "summary"))
    return text, dict(zip(events, map(int, totals)))


def test_the_librarys_own_accesses_are_not_counted():
    program = build("sim/churn.c")

    def accesses(blocks):
        totals = valgrind("cachegrind", [program, blocks])[1]
        return sum(total_levels(simulate(program, blocks))), totals["Dr"] + totals["Dw"]

    (ours, theirs), (our_start, their_start) = accesses("21000"), accesses("01000")
    assert ours - our_start == theirs - their_start > 20000 * 10


def our_counts(command):
    profile = simulate(*command, options=[f"--l1=32K,{WAYS[command[0]]},64", "--calls"])
    simulation = profile["simulation"]
    return (sum(total_levels(profile)[1:]), simulation["total"]["instructions"],
            sum(call["calls"] for call in simulation["calls"]))


def their_counts(command):
    caches = valgrind("cachegrind", command, WAYS[command[0]])[1]
    text, totals = valgrind("callgrind", command)
    return (caches["D1mr"] + caches["D1mw"], totals["Ir"],
            sum(map(int, re.findall(r"^calls=(\d+)", text, re.M))))


@pytest.mark.full
@pytest.mark.parametrize("name", COMMANDS)
def test_misses_instructions_and_calls_are_within_one_percent(name):
    command = COMMANDS[name]
    need(command[0])
    chosen = random.Random(1)
    words = [chosen.randbytes(chosen.randint(1, 5)).hex() for _ in range(5000)]
    Path("words").write_text(" ".join(chosen.choices(words, k=30000)))

    # Loading our library and those that it needs would show in runs as short as these.
    def past_the_start(counts):
        return [whole - start
                for whole, start in zip(counts(command), counts([command[0], "--version"]))]

    assert past_the_start(our_counts) == pytest.approx(past_the_start(their_counts), rel=0.01)
