"""Real programs give the same output when preloaded, and are really sampled."""
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import LIBRARY, ROOT, build, glheap, named, need, preloaded, report, run

pytestmark = pytest.mark.full

PYTHON = """
import hashlib, multiprocessing, threading
def work(seed):
    return hashlib.md5(str(sorted(str(i * seed) for i in range(200000))).encode()).hexdigest()
results = {}
threads = [threading.Thread(target=lambda n=n: results.update({n: work(n)})) for n in range(4)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
with multiprocessing.get_context("fork").Pool(3) as pool:
    print(sorted(results.items()), pool.map(work, range(6)))
"""
JAVA = """
public class Main {
    public static void main(String[] unused) {
        var words = new java.util.concurrent.ConcurrentSkipListSet<String>();
        java.util.stream.IntStream.range(0, 400000).parallel().forEach(n -> words.add("" + n * 7));
        try { descend(); } catch (StackOverflowError error) { System.out.println("overflow"); }
        System.out.println(words.size() + " " + words.last());
    }
    static int descend() { return descend() + 1; }
}
"""
MAKEFILE = f"""
all: writer.o settings.o
\tmd5sum $^
%.o: {ROOT}/format/%.c
\t@gcc -O2 -D_GNU_SOURCE -I{ROOT} -I{ROOT}/arch/x86_64 -c $< -o $@
"""
SCRIPTS = {
    "bash": "for i in {1..60000}; do n=$((n + i % 7)); done; trap 'echo got' USR1; kill -USR1 $$;"
            "echo $n $(seq 9 | (tac) | tr -d '\\n'); sleep 0.1 & wait $!; echo $?",
    "git": "git init -q . && seq 400000 | split -l 2000 && git add . && git write-tree &&"
           "git -c user.name=n -c user.email=e commit -qm one && git gc -q && git status --short",
    "make": "make -j4 -f ../Makefile",
    "python3": "/usr/bin/python3 ../work.py",
    "java": "java ../Main.java",
    "perl": "perl -e '$h{$_ * 31 % 99991} .= $_ for 1..900000; print length join q(), values %h'",
}


def samples_in(folder):
    return sum(report(path)["samples"] for path in sorted(Path(folder).glob("*.glh"))[:40])


@pytest.mark.parametrize("rate", ["250", "2000"])
@pytest.mark.parametrize("command", SCRIPTS)
def test_command(command, rate):
    need(command)
    for name, text in {"work.py": PYTHON, "Main.java": JAVA, "Makefile": MAKEFILE}.items():
        Path(name).write_text(text)
    for folder in ("native", "profiled", "out"):
        Path(folder).mkdir()
    native = run("bash", "-c", SCRIPTS[command], cwd="native")
    profiled = preloaded("bash", "-c", SCRIPTS[command], cwd="profiled",
                         env={"GLHEAP_RATE": rate, "GLHEAP_OUTPUT": f"{Path.cwd()}/out/%p.glh"})
    assert native.stdout and (profiled.stdout, profiled.stderr) == (native.stdout, native.stderr)
    assert samples_in("out") > 5


@pytest.mark.parametrize("command, allocations", [
    (["lua5.4", "trees.lua", "14"], 6.5e6),
    (["sqlite3", ":memory:", ".read orders.sql"], 1.94e6),
    (["/usr/bin/python3", "tables.py", "50000"], 3.2e6),
])
def test_allocation_heavy_work(command, allocations):
    need(command[0])
    options = {"cwd": ROOT / "bench/workloads",
               "env": {"PYTHONMALLOC": "malloc", "GLHEAP_OUTPUT": f"{Path.cwd()}/out.glh"}}
    assert preloaded(*command, **options).stdout == run(*command, **options).stdout
    profile = report("out.glh")
    assert profile["heap"]["allocations"] == pytest.approx(allocations, rel=0.05)
    assert profile["lost"] == {} and profile["samples"] > 20


@contextmanager
def server(command_for):
    """Runs a preloaded server on a free loopback port, and checks that it ends well."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    settings = {**os.environ, "LD_PRELOAD": str(LIBRARY), "GLHEAP_RATE": "2000"}
    with subprocess.Popen(command_for(port), env=settings, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(400):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield port
        finally:
            process.terminate()
        assert process.wait(timeout=60) == 0


def test_redis():
    need("redis-server", "redis-cli", "redis-benchmark")
    with server(lambda port: ["redis-server", "--bind", "127.0.0.1", "--port", str(port)]) as port:
        address = ["-h", "127.0.0.1", "-p", port]
        run("redis-benchmark", *address, "-n", 100000, "-P", 16, "-t", "incr,lpush", "-q")
        assert "started" in run("redis-cli", *address, "bgsave").stdout
        assert run("redis-cli", *address, "llen", "mylist").stdout == "100000\n"
        assert run("redis-cli", *address, "get", "counter:__rand_int__").stdout == "100000\n"
    profile = report()
    assert profile["heap"]["allocations"] > 200000 and profile["samples"] > 5
    assert profile["lost"].get("blocks", 0) == 0


def test_nginx():
    need(Path("/usr/sbin/nginx"))

    def command_for(port):
        temporary = "".join(f"{kind}_temp_path .;"
                            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        Path("nginx.conf").write_text(
            "daemon off; worker_processes 2; pid pid; error_log errors; events {}"
            f"http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port};"
            "location / { return 200 $uri; } } }")
        return ["/usr/sbin/nginx", "-e", "errors", "-p", Path.cwd(), "-c", "nginx.conf"]

    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with server(command_for) as port:
        for number in range(3000):
            with direct.open(f"http://127.0.0.1:{port}/{number}", timeout=30) as answer:
                assert answer.read().decode() == f"/{number}"
    profile = report()
    assert Path("errors").read_text() == ""
    assert len(profile["processes"]) > 1 and profile["heap"]["allocations"] > 3000


def test_libseccomp_installs_a_filter_that_allows_little():
    need(Path("/usr/include/seccomp.h"))
    program = build("tagging/sandboxed.c", "-lseccomp")
    assert preloaded(program).stdout == "confined\n"
    assert any("seccomp" in warning["text"] for warning in report()["warnings"])


def test_the_mpi_example_under_mpirun():
    need("mpicc", "mpirun")
    run("mpicc", "-O2", "-g", f"-I{ROOT}/include", ROOT / "examples/mpi-arena/arena.c",
        "-o", "arena")
    options = ["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca",
               "oob_tcp_if_include", "lo"]
    run("mpirun", *options, "-n", 3, "-x", f"LD_PRELOAD={LIBRARY}", "-x", "GLHEAP_OUTPUT=%r.glh",
        "./arena")
    ranks = ["0.glh", "1.glh", "2.glh"]
    profile = report("--phase=solve", *ranks)
    assert [process["rank"] for process in profile["processes"]] == [0, 1, 2]
    assert named(profile, "particles")["allocations"] == named(profile, "grid")["allocations"] == 3
    by_rank = [named(report(rank), "particles")["bytes"] for rank in ranks]
    assert by_rank[0] == 4 * by_rank[1] == 4 * by_rank[2]
    assert "particles" in glheap("report", *ranks).stdout
