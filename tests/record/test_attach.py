"""`record -p`, and plain `record` of a static program: sampling from outside."""
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from debian_programs import PROGRAMS as DEBIAN_PROGRAMS
from debian_programs import built

from cases import CASES
from harness import (GLHEAP, ROOT, build, glheap, insist, named, need, need_perf_event, record,
                     refusal, report, run)

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@pytest.fixture(autouse=True)
def perf_event():
    need_perf_event()


@contextmanager
def started(*command, **options):
    with subprocess.Popen([str(word) for word in command], **PIPES, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def attached(pid, *options):
    """Samples until the process ends, or for the length of the block if that stops it."""
    with started(GLHEAP, "record", "-p", pid, "--source=timer", "--rate=1000", "-o", "run.glh",
                 *options, stderr=subprocess.PIPE) as recorder:
        assert "sampling process" in recorder.stderr.readline()
        yield recorder
        if recorder.wait(timeout=200) not in (0, -signal.SIGKILL):
            pytest.fail(recorder.stderr.read())


def tell(process, line):
    print(line, file=process.stdin, flush=True)


def profile_of(*command, pid_of=lambda process: process.pid):
    with started(*command) as service:
        assert service.stdout.readline() == "ready\n"
        with attached(pid_of(service)):
            tell(service, 600)
            insist(service.wait() == 0, f"the service exited {service.returncode}")
    return report("run.glh")


def assert_accounts_lead(profile):
    top = profile["objects"][0]
    assert (top["name"], top["kind"], top["type"]) == ("bank.accounts", "heap", "struct account")
    assert top["fields"][0]["name"] == "balance" and top["fields"][0]["share"] > 0.95


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("way", ["main", "thread", "child"])
@pytest.mark.sampled
def test_heap_is_named_by_its_accesses_in_later_threads_and_children_too(way, compiler):
    profile = profile_of(build("attach/service.c", compiler=compiler), way)
    assert_accounts_lead(profile)
    assert profile["samples"] == pytest.approx(600, rel=0.3)
    assert "Sampled from outside" in glheap("report", "run.glh").stdout


@pytest.mark.parametrize("way, name, kind", [
    ("global", "ledger", "global"), ("local", "drafts", "stack"), ("libc", "backup", "heap"),
    ("bytes", "journal", "heap")])
@pytest.mark.sampled
def test_other_data(way, name, kind):
    objects = profile_of(build("attach/service.c"), way)["objects"]
    top = next(item for item in objects if item["kind"] != "other")
    assert (top["name"], top["kind"]) == (name, kind)


@pytest.mark.parametrize("case, names", [
    ("phases.c", {"@list": "node"}), ("wrappers.cpp", {}), ("reuse.c", {})])
@pytest.mark.sampled
def test_a_parameter_is_followed_to_what_each_caller_passed(case, names):
    with started("sh", "-c", 'read line; exec "$0"', build(CASES / case)) as program:
        with attached(program.pid):
            output = program.communicate("\n")[0]
    profile = report("run.glh")
    wanted = {names.get(words[1], words[1].lstrip("@")): (float(words[3]), float(words[4]))
              for words in map(str.split, output.splitlines()) if words[2] == "share"}
    shares = {name: named(profile, name)["share"] for name in wanted}
    assert len(wanted) > 1 and sum(shares.values()) > 0.5
    for name, (low, high) in wanted.items():
        assert low <= shares[name] / sum(shares.values()) <= high, name


@pytest.mark.parametrize("kind", ["hot-fields", "pointer-chase", "binary-search"])
@pytest.mark.sampled
def test_findings_need_no_blocks(kind):
    program = build(ROOT / f"examples/{kind}/before.c", "-static")
    recording = record(program, options=["--source=timer"])
    program.unlink()
    first = report(recording)["findings"][0]
    assert first["kind"] == kind and " 0 B" not in first["evidence"]


@pytest.mark.sampled
def test_names_outlast_the_program_and_a_stripped_one_gets_neutral_ones():
    program = build("attach/service.c")
    with started(program, "main") as service:
        service.stdout.readline()
        program.unlink()
        with attached(service.pid):
            tell(service, 300)
    assert_accounts_lead(report("run.glh"))
    top = profile_of(build("attach/service.c", "-g0"), "main")["objects"][0]
    assert (top["name"], top["naming"]["confidence"]) == ("heap used by pay", "neutral")


def test_a_process_in_a_container():
    inside = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--kill-child"]
    if run(*inside, "true", status=None).returncode:
        pytest.skip("may not make a root here")
    Path("image").mkdir()
    build("attach/service.c", name="image/service")
    script = "mount -t tmpfs none /mnt && mv image/service /mnt && exec /mnt/service main"
    assert_accounts_lead(profile_of(
        *inside, "sh", "-c", script,
        pid_of=lambda process: psutil.Process(process.pid).children()[0].pid))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_process_goes_on_however_we_end(stop):
    with started(build("attach/service.c"), "main") as service:
        service.stdout.readline()
        process = psutil.Process(service.pid)
        before = Path(f"/proc/{service.pid}/maps").read_text().count("\n"), process.num_fds()
        with attached(service.pid) as recorder:
            tell(service, 1000000)
            while process.cpu_times().user < 0.3:
                time.sleep(0.02)
            assert "TracerPid:\t0" in Path(f"/proc/{service.pid}/status").read_text()
            recorder.send_signal(stop)
        spent = process.cpu_times().user
        while process.cpu_times().user == spent:
            assert process.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
        assert before == (Path(f"/proc/{service.pid}/maps").read_text().count("\n"),
                          process.num_fds())
    if stop == signal.SIGINT:
        assert_accounts_lead(report("run.glh"))


def test_shared_memory_and_the_limit_on_files():
    program = build("processes/prefork.c", "-static")
    table = named(report(record(program, "anonymous", "false")), "shared memory")
    assert (table["size"], table["shared_by"], table["sharing"]) == (8 << 20, 3, "false")
    profile = report(record(program, "anonymous", "false", options=["--max-files=2"]))
    assert len(profile["processes"]) == 2 and profile["lost"] == {"processes.limit": 2}


def test_a_duration_ends_it():
    with started(build("attach/service.c"), "main") as service:
        service.stdout.readline()
        tell(service, 1000000)
        glheap("record", "-p", service.pid, "--duration=1s", "--rate=2000", "-o", "run.glh")
        assert service.poll() is None
    assert_accounts_lead(report("run.glh"))


def test_an_exec_half_way_leaves_both_programs_their_own_names():
    first, second = build("attach/service.c"), build("attach/service.c", "-O1", name="second")
    with started(first, "main", second, "global") as service:
        service.stdout.readline()
        with attached(service.pid):
            tell(service, 400)
            service.stdout.readline()
            tell(service, 800)
    profile = report("run.glh")
    assert len(profile["processes"]) == 2
    assert {item["name"] for item in profile["objects"][:2]} == {"bank.accounts", "ledger"}


def test_a_static_program_or_interpreter_is_sampled_from_outside():
    program = build("attach/service.c", "-static")
    Path("job").write_text(f"#!{program}\n")
    Path("job").chmod(0o755)
    for command in [program, "main"], ["./job"]:
        done = glheap("record", "--rate=1000", "-o", "run.glh", "--", *command, input="400\n")
        assert done.stdout == "ready\n"
        assert_accounts_lead(report("run.glh"))
    glheap("record", "-o", "run.glh", "--", program, status=1)


def test_what_cannot_be_sampled_is_refused_with_the_cause():
    with started("true") as zombie, started("cat") as alive:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        assert "zombie" in refusal("record", "-p", zombie.pid)
        zombie.wait()
        assert "no such process" in refusal("record", "-p", zombie.pid)
        assert "one process ID" in refusal("record", "-p", "redis")
        assert "not both" in refusal("record", "-p", alive.pid, "--", "true")
        for option in "--leaks", "--light", "--min-block=64":
            assert option.split("=")[0] in refusal("record", "-p", alive.pid, option)
        assert "missing" in refusal("record", "-p", alive.pid, "-o", "missing/run.glh")
    for kernel_thread in [it for it in psutil.process_iter() if it.name() == "kthreadd"]:
        assert "kernel" in refusal("record", "-p", kernel_thread.pid)
    assert not list(Path().glob("*.glh"))


def test_anothers_process_is_refused_with_the_remedy():
    shutil.copy(GLHEAP, ".")
    Path().chmod(0o777)
    user = {"user": 65534} if os.geteuid() == 0 else {}
    with started("cat") as ours:
        done = run("./glheap", "record", "-p", ours.pid if user else 1, status=2, **user)
    assert "CAP_PERFMON" in done.stderr


@pytest.mark.full
@pytest.mark.timeout(1200)
def test_redis_under_load():
    need("apt-get", "dpkg-source", "redis-cli", "redis-benchmark")
    redis = built(next(it for it in DEBIAN_PROGRAMS if it.package == "redis"), "gcc") / "program"
    load = ["redis-benchmark", "-s", "socket", "-q", "-P", 64, "-r", 500000, "-n", 500000]
    with started(redis, "--port", 0, "--unixsocket", "socket", "--save", "") as server:
        while "ready to accept" not in server.stdout.readline().lower():
            assert server.poll() is None
        run(*load, "-t", "set")
        with attached(server.pid) as recorder:
            run(*load, "-t", "get")
            run(*load, "zadd", "ranks", "__rand_int__", "m__rand_int__")
            recorder.send_signal(signal.SIGINT)
        assert run("redis-cli", "-s", "socket", "ping").stdout == "PONG\n"
    types = [row["name"].removeprefix("struct ") for row in report("run.glh")["by"]["type"]]
    assert types.count("zskiplistNode") == 1 and {"zskiplistNode", "dictEntry"} <= set(types[:6])
