"""Checks a program of programs/cases/ against the profile that it expects of itself.

Its first line names the glheap command. It prints `expect OBJECT KEY LOW HIGH` or `expect OBJECT
KEY WORD`, from arithmetic or from its own CPU clock. OBJECT is a name, or @mark for what the line
so marked allocated. KEY is a member of the object's JSON, or one of these:

    share              its part of the cost of all the objects that are given a share
    cost               its share as reported; 0 when it is absent
    accesses           the sum of its levels
    l1_misses          that, less l1
    dram_fraction      dram over that sum
    levels.NAME        one level's count
    fields.NAME        one member's share of the object
"""
import re
from collections import Counter
from pathlib import Path

from harness import PROGRAMS, build, glheap, line_of, need_perf_event, report
from simulated import need_simulator

CASES = PROGRAMS / "cases"
LEAST_COVERAGE = 0.5  # of all cost, by the objects that are given a share


def objects_called(label, source, profile):
    if not label.startswith("@"):
        return [item for item in profile["objects"] if item["name"] == label]
    place = (source.name, line_of(source, label[1:]))
    return [item for item in profile["objects"] if (site := item.get("site"))
            and (Path(site.get("file") or "").name, site.get("line")) == place]


def figure(key, objects):
    group, _, name = key.partition(".")
    if group == "fields":
        fields = max(objects, key=lambda item: item["share"])["fields"]
        return sum(field["share"] for field in fields if re.match(rf"{name}\b", field["name"]))
    if group not in ("levels", "accesses", "l1_misses", "dram_fraction"):
        return sum(item["share" if key == "cost" else key] for item in objects)
    levels = sum((Counter(item["levels"]) for item in objects), Counter())
    total = levels.total()
    return {"levels": levels[name], "accesses": total, "l1_misses": total - levels["l1"],
            "dram_fraction": levels["dram"] / total if total else float("nan")}[group]


def mismatches(source, expectations, profile):
    coverage = sum(figure("share", objects_called(label, source, profile))
                   for label, key, *_ in expectations if key == "share")
    if coverage < LEAST_COVERAGE and any(key == "share" for _, key, *_ in expectations):
        yield f"its objects hold {coverage:.0%} of the cost"
        return
    for label, key, *wanted in expectations:
        objects = objects_called(label, source, profile)
        if not objects and key != "cost":
            yield f"{label} is not in the report"
        elif len(wanted) == 1:
            texts = [str(item.get(key)) for item in objects]
            if not all(wanted[0] in re.findall(r"\w+", text) for text in texts):
                yield f"{label} {key} is {texts}, not {wanted[0]}"
        else:
            value = figure(key, objects) / (coverage if key == "share" else 1)
            if not float(wanted[0]) <= value <= float(wanted[1]):
                yield f"{label} {key} is {value:.8g}, not in {wanted[0]}..{wanted[1]}"


def check_case(name, *options, compiler="gcc"):
    source = CASES / name
    command = source.read_text().splitlines()[0].split("glheap", 1)[1].split()
    if command[0] == "sim":
        need_simulator()
    if "--source=faults" in command:
        need_perf_event()
    program = build(source, compiler=compiler)
    output = glheap(*command, *options, "-o", "case.glh", "--", program).stdout
    expectations = [line.split()[1:] for line in output.splitlines() if line.startswith("expect ")]
    assert expectations
    assert list(mismatches(source, expectations, report("case.glh"))) == []
