"""Real programs, built from Debian's sources and recorded once. Both are cached.

The cache is $GLHEAP_BENCH_CACHE, or glheap-bench in the user's cache folder.
"""
import os
import random
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

from measure import LIBRARY

CACHE = Path(os.environ.get("GLHEAP_BENCH_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "glheap-bench"))
# The Debian archives that apt already uses.
ARCHIVES = ("apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' "
            "'Identifier: Packages' 'Origin: Debian' 'Component: main' | sort -u")
COMPILERS = {"gcc": {"CC": "gcc", "CXX": "g++"}, "clang": {"CC": "clang", "CXX": "clang++"}}

Input = Callable[[random.Random], Iterator[str]]


@dataclass
class Program:
    package: str
    language: str
    build: str  # shell, in the source folder; it leaves ./program
    run: str  # shell, in an empty folder; `$PROFILED` runs the program and $TREE is its source
    inputs: dict[str, Input] = field(default_factory=dict)

    @property
    def compilers(self) -> list[str]:
        return ["gcc"] if self.language == "Fortran" else list(COMPILERS)


def words(chance: random.Random) -> Iterator[str]:
    for _ in range(400000):
        yield " ".join(f"w{int(chance.paretovariate(0.15)) % 900000}" for _ in range(10))


def formula(chance: random.Random) -> Iterator[str]:
    variables, clauses = 150000, 540000
    yield f"p cnf {variables} {clauses}"
    for _ in range(clauses):
        yield " ".join(str(chance.randint(1, variables) * chance.choice((1, -1)))
                       for _ in range(3)) + " 0"


def alignment(chance: random.Random) -> Iterator[str]:
    family = [chance.choices("ACGT", k=700)]
    for number in range(500):
        family.append([chance.choice("ACGT") if chance.random() < 0.04 else base
                       for base in chance.choice(family)])
        yield f">s{number}\n" + "".join(family[-1])


def genome(chance: random.Random) -> Iterator[str]:
    yield ">genome\n" + "".join(chance.choices("ACGT", k=12000000))


def reads(chance: random.Random) -> Iterator[str]:
    bases = next(genome(chance)).split()[1]
    for number in range(2500):
        start = chance.randrange(len(bases) - 4000)
        yield f">r{number}\n" + "".join(base if chance.random() > 0.05 else "A"
                                        for base in bases[start:start + 3000])


def proteins(chance: random.Random) -> Iterator[str]:
    acids = "ARNDCQEGHILKMFPSTWYV"
    family = [chance.choices(acids, k=600)]
    for number in range(14):
        family.append([chance.choice(acids) if chance.random() < 0.25 else acid
                       for acid in chance.choice(family)])
        yield f">s{number}\n" + "".join(family[-1])


def manifest(chance: random.Random) -> Iterator[str]:
    yield "rule cc\n  command = cc $flags $in -o $out"
    for number in range(120000):
        headers = " ".join(f"include/header{chance.randrange(60000)}.h" for _ in range(12))
        yield f"build objects/unit{number}.o: cc source/unit{number}.c | {headers}\n  flags = -O2"
    yield from (f"build include/header{number}.h: phony" for number in range(60000))
    yield from (f"build source/unit{number}.c: phony" for number in range(120000))


def script(_: random.Random) -> Iterator[str]:
    yield """
local words, graph = {}, {}
for i = 1, 400000 do
  words["w" .. i] = i
  graph[i] = {id = i, edges = {i * 7 % 400000 + 1, i * 31 % 400000 + 1},
              visit = function() return i end}
end
local at, sum = 1, 0
for step = 1, 1500000 do
  local node = graph[at]
  sum = sum + node.visit() + words["w" .. at]
  at = (node.edges[step % 2 + 1] + step) % 400000 + 1
end"""


PROGRAMS = [
    Program("redis", "C",
            "make -C src CC=$CC MALLOC=libc OPTIMIZATION=-O2 redis-server redis-benchmark redis-cli"
            " && cp src/redis-server program",
            "$PROFILED --port 0 --unixsocket socket --save '' &\n"
            "while kill -0 $! && [ ! -S socket ]; do sleep 0.1; done\n"
            "load() { $TREE/src/redis-benchmark -s socket -q -P 64 -r 500000 -n 500000 $*; }\n"
            "load -t set,get,hset,sadd,lpush; load zadd ranks __rand_int__ m__rand_int__\n"
            "$TREE/src/redis-cli -s socket shutdown nosave; wait"),
    Program("mawk", "C", "./configure CFLAGS='-O2 -g' && make && cp mawk program",
            "$PROFILED '{for (i = 1; i < NF; i++) {seen[$i]++; pairs[$i, $(i + 1)]++}}' words",
            {"words": words}),
    Program("lua5.4", "C",
            "echo '#define DEB_HOST_MULTIARCH \"\"' > src/lua5.4-deb-multiarch.h && "
            "$CC -O2 -g -DLUA_USE_POSIX "
            "$(ls src/*.c | grep -v luac) -lm -o program",
            "$PROFILED script", {"script": script}),
    Program("bzip2", "C",
            "$CC -O2 -g $(ls *.c | grep -Ev 'dlltest|mk251|recover|spewG|unzcrash') -o program",
            "$PROFILED -k words && $PROFILED -t words.bz2", {"words": words}),
    Program("fasttree", "C", "$CC -O2 -g -DUSE_DOUBLE fasttree.c -lm -o program",
            "$PROFILED -nt alignment", {"alignment": alignment}),
    Program("minisat2", "C++",
            "$CXX -O2 -g -DNDEBUG -std=gnu++98 -w -I. minisat/simp/*.cc minisat/core/Solver.cc "
            "minisat/utils/*.cc -lz -o program",
            "$PROFILED -cpu-lim=4 formula || true", {"formula": formula}),
    Program("ninja-build", "C++",
            "$CXX -O2 -g -DNDEBUG -w $(ls src/*.cc | grep -Ev 'test|win32|bench|[.]in[.]|browse"
            "|msvc') -o program",
            "$PROFILED -n", {"build.ninja": manifest}),
    Program("minimap2", "C",
            "sed -i 's/.simde.x86.*h./<immintrin.h>/' ksw2*.c && "
            "$CC -O2 -g -w -DHAVE_KALLOC -msse4.1 $(ls *.c | grep -Ev 'example|dispatch') "
            "-lm -lz -pthread -o program",
            "$PROFILED -t1 -c genome reads", {"genome": genome, "reads": reads}),
    Program("probcons", "C++",
            "$CXX -O2 -g -w -DNDEBUG -DNumInsertStates=2 -DVERSION='\"1\"' Main.cc -o program",
            "$PROFILED proteins", {"proteins": proteins}),
    Program("neat", "Fortran",
            "FFLAGS=-g make PREFIX=. VERSION=0 && cp neat program",
            "mkdir -p share/neat; cp $TREE/Atomic-data/*.* $TREE/source/Ilines_levs "
            "$TREE/utilities/complete_line_list $TREE/config/* share/neat\n"
            "cp $TREE/examples/ngc6543_3cols.dat lines\n"
            "OMP_NUM_THREADS=1 $PROFILED -i lines -n 400 -v 3"),
]


def shell(commands: str, folder: Path, **variables: str) -> None:
    done = subprocess.run(["bash", "-ec", commands], cwd=folder, env=os.environ | variables,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        raise SystemExit(f"`{commands}` failed in {folder}:\n{done.stderr[-2000:]}")


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def fetch(package: str, folder: Path) -> None:
    """Unpacks a package in folder/tree. Apt gets lists of its own, so this needs no root."""
    apt = CACHE / "apt"
    command = (f"apt-get -qq -o Dir::Etc::SourceList={apt}/sources.list -o Dir::Cache={apt} "
               f"-o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists={apt}/lists")
    if not any(apt.glob("lists/*Sources*")):
        fresh(apt / "lists/partial")
        shell(f"{ARCHIVES} >sources.list && {command} update", apt)
    shell(f"{command} source --download-only {package} && dpkg-source -x *.dsc tree", folder)


def built(program: Program, compiler: str) -> Path:
    """The folder that holds `program` and its source, `tree`."""
    folder = CACHE / f"{program.package}-{compiler}"
    if not (folder / "program").exists():
        fetch(program.package, fresh(folder))
        shell(f"{program.build} && mv program ..", folder / "tree", **COMPILERS[compiler])
    return folder


def recorded(program: Program, compiler: str) -> Path:
    """A folder of recordings. They are not packed, so each report works the names out anew."""
    folder = built(program, compiler)
    if not (folder / "recordings").exists():
        scratch = fresh(folder / "scratch")
        for name, lines in program.inputs.items():
            (scratch / name).write_text("".join(f"{line}\n" for line in lines(random.Random(1))))
        output = fresh(scratch / "recordings")
        shell(program.run, scratch, TREE=str(folder / "tree"),
              PROFILED=f"env LD_PRELOAD={LIBRARY} GLHEAP_SOURCE=timer GLHEAP_RATE=1000 "
                       f"GLHEAP_OUTPUT={output}/%p.glh {folder}/program")
        output.rename(folder / "recordings")
        shutil.rmtree(scratch)
    return folder / "recordings"
