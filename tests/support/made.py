"""Recordings with known contents, made without running a program."""
import synthetic as glh

SECOND = 10**9
TICK = 4_000_000

# The kernel's perf_mem_data_src, as Intel's CPUs fill it.
LOAD = {"l1": 0x142, "lfb": 0x242, "l2": 0x442, "l3": 0x842, "dram": 0x1042, "remote": 0x2042}
STORE = {"l1": 0x144, "missed_l1": 0x184}
HITM, TLB_MISS = 1 << 23, 1 << 28

ACCESSES = "target owner offset module instruction phase thread access l1 l2 l3 dram tlb_misses"


class Made(glh.Recording):
    """One process of the program `prog`, whose objects are blocks with names."""

    def __init__(self, run_id=1, flags=glh.ENDED, **metadata):
        super().__init__(run_id, flags)
        self.owners = {}
        defaults = {"program": "/bin/prog", "source": "timer", "pid": run_id, "start_ns": SECOND}
        for key, value in {**defaults, **metadata}.items():
            self.metadata(key, value)

    def block(self, name, origin=glh.MALLOC, size=4096):
        if name not in self.owners:
            self.owners[name] = self.owner(name, origin)
            self.add(glh.COUNTERS, self.owners[name], 0, 1, size, 0, 0, size, size, size)
        return self.owners[name]

    def spend(self, name, count, start_ns=0, step_ns=TICK, **fields):
        """Adds samples of one object, evenly in time."""
        fields = {"owner": self.block(name), **fields}
        self.samples(glh.Sample(time_ns=start_ns + i * step_ns, **fields) for i in range(count))
        return self


def simulated(counts, geometry="32K,8,64 256K,8,64 2M,16,64 64,4,4K", run_id=2, **metadata):
    """`counts` gives each object's reads from L1, L2, L3 and DRAM, and its TLB misses."""
    made = Made(run_id, source="sim", **metadata)
    made.metadata("sim.geometry", geometry)
    for level, cycles in {"l1": 4, "l2": 14, "l3": 50, "dram": 250}.items():
        made.metadata(f"sim.cycles.{level}", cycles)
    made.table("accesses", ACCESSES, 8, [(glh.BLOCK, made.block(name), 0, 0, 0x1000, 0, 1, glh.READ,
                                          *row) for name, row in counts.items()])
    return made


def warnings(profile):
    return {warning["kind"]: warning["text"] for warning in profile["warnings"]}
