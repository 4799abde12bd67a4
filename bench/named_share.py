"""The share of real programs' heap cost that is under the programmer's name.

Each program is built from Debian's source with gcc and clang, and reported with and without its
source at hand. The first run fetches and builds for several minutes; it needs dpkg-dev, clang,
gfortran, zlib1g-dev and libcfitsio-dev. Arguments choose packages.

RIGHT lists, for each program, the names that a model found right by reading the allocating code
(model-labelled). A name that is not listed counts as unchecked, never as right.
"""
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from debian_programs import PROGRAMS, recorded
from measure import GLHEAP, print_table

RIGHT = {
    "redis": r"(db->dict|db->expires|zset::dict|(o|set|zobj)->ptr(->dict)?)->ht_table\[\].*"
             r"|(zset::|zobj->ptr->)zsl( nodes|\[\]->ele)|zskiplistNode::ele|dictEntry::key"
             r"|d->ht_table\[\].*|c->(argv(\[\])?|querybuf|buf)|client::(argv(\[\])?|querybuf|buf)",
    "mawk": r"avail|A->ptr|array::ptr",
    "lua5.4": r"L->l_G->strt\.hash(\[\])?|t->(node|array)|t|ncl|L->(openupval|stack)",
    "bzip2": r"s->tt|strm->state(->(arr1|arr2|ftab))?|s->(arr1|arr2|ftab)",
    "fasttree": r"(out|profile|p[A-E]+|upProfiles\[\]|NJ->profiles\[\])->(vectors|weights|codes)"
                r"|profile_t::\w+|(NJ->profiles|upProfiles|siteloglk)\[\]|pSame|pDiff|col"
                r"|rates->ratecat",
    "minisat2": r"Minisat::(Simp)?Solver::(ca|n_occ|assigns|vardata|activity|touched|seen"
                r"|(occurs|watches)\.(occs(\[\])?|dirty)|(elim|order)_heap\.(heap|indices))|to",
    "ninja-build": r"State::(paths_|edges_)(\[\])?|Node::(out_edges_|path_)|Plan::want_|edge->env_"
                   r"|Builder::running_edges_|BuildLog::entries_(\[\])?|BindingEnv::bindings_"
                   r"|Edge::(in|out)puts_",
    "minimap2": r"(b->)?km->core_head|(g|mi)->B(\[\]\.(h|a\.a))?|h->(keys|vals|flags)"
                r"|(shared->)?mi->S|s->seq",
    "probcons": r"\*(posterior(Ptr)?|(for|back)ward|mapping[12]|ret)|SparseMatrix::data",
    "neat": r"gh|x|y|qq|hmh|d|qom|cs|qeff|linelist|all_linelists|hidata|ion%\w+",
}
KINDS = ["right", "unchecked", "neutral"]


def heap_objects(recordings: Path, with_source: bool) -> list[dict[str, Any]]:
    tree = recordings.parent / "tree"
    moved = tree if with_source else tree.rename(tree.with_name("hidden"))
    try:
        report = subprocess.run([GLHEAP, "report", "--json", *recordings.iterdir()],
                                capture_output=True, check=True)
    finally:
        moved.rename(tree)
    return [item for item in json.loads(report.stdout)["objects"]
            if item["kind"] in ("heap", "mmap")]


def kind_of(package: str, item: dict[str, Any]) -> str:
    if item["naming"]["confidence"] == "neutral":
        return "neutral"
    return "right" if re.fullmatch(RIGHT[package], item["name"]) else "unchecked"


def main() -> None:
    rows = []
    for program in PROGRAMS:
        for compiler in program.compilers if program.package in (sys.argv[1:] or RIGHT) else []:
            row = [program.package, program.language, compiler]
            unchecked: dict[str, float] = {}
            for with_source in True, False:
                objects = heap_objects(recorded(program, compiler), with_source)
                total = sum(item["cost"] for item in objects)
                costs: Counter[str] = Counter()
                for item in objects:
                    kind = kind_of(program.package, item)
                    costs[kind] += item["cost"]
                    if kind == "unchecked" and item["cost"] >= total / 100:
                        unchecked[item["name"]] = item["cost"] / total
                row.append(" / ".join(f"{costs[kind] / total:.0%}" for kind in KINDS))
            rows.append([*row, ", ".join(f"{name} {share:.0%}"
                                         for name, share in unchecked.items())])
    shares = " / ".join(KINDS)
    print_table(["Program", "Language", "Compiler", f"With source: {shares}", "Without source",
                 "Unchecked names above 1%"], rows)


if __name__ == "__main__":
    main()
