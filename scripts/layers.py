#!/usr/bin/python3
"""Refuses an include against the layers of docs/architecture.md, and a cycle between modules.

Usage: layers.py [ROOT]
"""
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

# For each folder, its parts from the lowest layer up. "." is the folder's own files. A part may
# include only parts of lower layers.
LAYERS = {
    ".": "arch < base < format < sampler sim util < preload import report < cli",
    "preload": "core < unwind < heap < sample < leak < . < hooks",
    "report": "read < symbols < analysis < views trace",
    "report/symbols": "binary < lang < dwarf < flow < loops naming < .",
    "report/analysis": "profile < build < sim numa check < advice < compare whatif .",
    "report/views": "common < text json < export html",
    "sim": "model < count < whatif < tool openmp .",
}
# All that one folder may see of another, where that is less than the layers allow.
VISIBLE: dict[tuple[str, str], set[str]] = {
    ("preload", "sampler"): {"sampler.h", "sample.h"},
    ("cli", "sampler"): {"sampler.h", "sample.h", "check.h"},
    ("preload", "sim"): set(),
    ("preload", "util"): set(),
    ("report", "sim"): set(),
    ("report", "sampler"): set(),
}
PROCESSORS = {"x86_64", "aarch64"}

Includes = dict[PurePath, list[PurePath]]


def layer_of(folder: str, part: str) -> int | None:
    layers = [layer.split() for layer in LAYERS[folder].split("<")]
    return next((number for number, parts in enumerate(layers) if part in parts), None)


def read_includes(root: Path) -> Includes:
    files = [path.relative_to(root) for top in LAYERS["."].replace("<", "").split()
             for path in sorted((root / top).rglob("*.[ch]"))]
    known = {str(file): file for file in files}
    known |= {file.name: file for file in files if file.name.startswith("arch_")}
    return {file: [known[name] for name in
                   re.findall(r'^#include "(.*?)"', (root / file).read_text(), re.MULTILINE)
                   if name in known] for file in files}


def is_for_one_processor(file: PurePath) -> bool:
    return bool(PROCESSORS & set(file.parts))


def place_of(file: PurePath, includes: Includes) -> tuple[str, ...]:
    """A processor's file directly under a layered folder stands with its first include."""
    if file.parent.name in PROCESSORS and str(file.parent.parent) in LAYERS and includes[file]:
        first = includes[file][0]
        if first.is_relative_to(file.parent.parent):
            return place_of(first, includes)
    return (*(part for part in file.parent.parts if part not in PROCESSORS), ".")


def fault_of(file: PurePath, header: PurePath, includes: Includes) -> str | None:
    if is_for_one_processor(header) and not is_for_one_processor(file) \
            and not header.name.startswith("arch_"):
        return "generic code includes only a processor's arch_*.h"
    if header.name not in VISIBLE.get((file.parts[0], header.parts[0]), {header.name}):
        return f"{file.parts[0]}/ may not see it"
    folder = PurePath()
    for own, other in zip(place_of(file, includes), place_of(header, includes)):
        if own == other:
            folder /= own
            continue
        if str(folder) not in LAYERS:
            return None
        own_layer, other_layer = layer_of(str(folder), own), layer_of(str(folder), other)
        if own_layer is None or other_layer is None:
            return f"{folder / (own if own_layer is None else other)} has no layer"
        return None if other_layer < own_layer else f"{folder / other} is not below {folder / own}"
    return None


def module_of(file: PurePath, includes: Includes) -> str:
    """A .c and its .h. A private header belongs to the first header of its folder that it has."""
    if re.search(r"(private|_parts)\.h$", file.name):
        for header in includes[file]:
            if header.parent == file.parent:
                return module_of(header, includes)
    return str(file.with_suffix(""))


def faults(includes: Includes) -> Iterator[str]:
    needs: dict[str, set[str]] = {}
    for file, headers in includes.items():
        module = module_of(file, includes)
        for header in headers:
            if fault := fault_of(file, header, includes):
                yield f"{file}: includes {header}, but {fault}"
            needs.setdefault(module, set()).update({module_of(header, includes)} - {module})
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as cycle:
        yield "a cycle of modules: " + " -> ".join(reversed(cycle.args[1]))


def main() -> int:
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent
    found = list(faults(read_includes(root)))
    print(*found, sep="\n", end="\n" if found else "")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
