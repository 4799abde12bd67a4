"""The known answer of programs/sources/short_lives.c, for any source that reads rings."""
from harness import allocated_at, named

PROGRAM = "sources/short_lives.c"


def check_short_lives(profile):
    def samples(mark):
        return allocated_at(profile, PROGRAM, mark)["samples"]

    assert samples("used") > 40 and samples("unused") <= 0.05 * samples("used")
    assert samples("lent") > 40 and samples("kept") <= 0.05 * samples("lent")
    assert named(profile, "local")["samples"] > 40
    if not allocated_at(profile, PROGRAM, "used")["cost"]:
        return  # IBS gives a hit in L1 no cost, and so no stack
    stacks = allocated_at(profile, PROGRAM, "used")["access_stacks"]
    assert [frame.split()[0] for frame in stacks[0]["frames"][:3]] == ["chase", "use_own", "main"]
    assert stacks[0]["cost"] > 0.8 * sum(stack["cost"] for stack in stacks)
