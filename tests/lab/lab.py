"""Runs commands in the emulated machine, many in one boot, and reads its exact totals."""
import csv
import os
import shlex
import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from harness import GLHEAP, LIBRARY, TESTS, build, glheap, report, run

WHERE = {name: os.environ[name] for name in ["GLHEAP_LAB"] if name in os.environ}
PEBS_FOLLOWS_ONE_LOAD_IN = 4
L1_CYCLES = 5
LEVELS = {"l1": "l1", "lfb": "lfb", "l2": "l2", "l3": "l3", "hitm": "l3", "dram": "dram",
          "remote_hitm": "remote", "remote_dram": "remote"}


class Boot:
    """Commands are added, then run in order. Each leaves NAME.out, NAME.err and NAME.status."""

    def __init__(self, folder, options):
        self.folder, self.options, self.lines = folder, options.split(), []
        self.source = "ibs" if "--cpu=zen" in options else "pebs"

    def program(self, source, *flags):
        program = self.folder / Path(source).stem
        return program if program.exists() else build(source, "-D_GNU_SOURCE", *flags, name=program)

    def add(self, name, *command, stdin="/dev/null"):
        self.lines.append(f"{shlex.join(map(str, command))} <{shlex.quote(str(stdin))} "
                          f">{name}.out 2>{name}.err; echo $? >{name}.status")

    def record(self, name, *command):
        """A higher rate would leave the emulated CPU little but interrupts. The instructions that
        end each are counted by IBS and never sampled, and would then inflate every period."""
        self.add(name, GLHEAP, "record", "--rate=2500", "-o", f"{name}.glh", "--", *command)

    def preload(self, name, *command, stdin="/dev/null", **settings):
        """Quicker than `record`, since the names are then looked up outside the emulator."""
        settings = {"output": self.folder / f"{name}.%p.glh", "max_size": "16M",
                    **({"rate": 2500} if self.source == "ibs" else {}), **settings}
        self.add(name, "env", "-C", "/run/home", f"LD_PRELOAD={LIBRARY}",
                 *(f"GLHEAP_{key.upper()}={value}" for key, value in settings.items()), *command,
                 stdin=stdin)

    def run(self):
        (self.folder / "script").write_text("\n".join(self.lines) + "\n")
        run(TESTS / "lab/run", "--icount", "--truth=truth", "--timeout=3000", *self.options, "--",
            "bash", "script", cwd=self.folder, env=WHERE, timeout=None)
        return self

    def outcome(self, name):
        status, out, err = ((self.folder / f"{name}.{part}").read_text(errors="replace")
                            for part in ("status", "out", "err"))
        return int(status), out, err

    def output(self, name):
        status, out, err = self.outcome(name)
        assert status == 0, out + err
        return out

    def report(self, name):
        self.output(name)
        return report(*self.files(name))

    def files(self, name):
        return sorted(self.folder.glob(f"{name}.*glh"))

    def text(self, name):
        return " ".join(glheap("report", *self.files(name)).stdout.split())

    def truth(self, name):
        """The cost and the levels of each table that a run of known.c printed."""
        spans = {table: range(int(start, 16) // 4096 * 4096, int(start, 16) + int(size))
                 for table, start, size in map(str.split, self.output(name).splitlines())}
        costs, levels = Counter(), defaultdict(Counter)
        with open(self.folder / "truth") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                page = int(row["page"], 16)
                table = next((table for table in spans if page in spans[table]), None)
                if table is None:
                    continue
                costs[table] += int(row["load_cycles"])
                costs[table] -= L1_CYCLES * int(row["l1"]) if self.source == "ibs" else 0
                for column, level in LEVELS.items():
                    levels[table][level] += int(row[column])
        return costs, levels


@contextmanager
def machine(options):
    """Its folder is open to the guest's unprivileged user, as pytest's own are not."""
    folder = Path(tempfile.mkdtemp(prefix="glheap-lab-")).resolve()
    folder.chmod(0o777)
    try:
        yield Boot(folder, options)
    finally:
        shutil.rmtree(folder)
