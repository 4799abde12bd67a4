"""A program cannot tell that it is profiled."""
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import LIBRARY, PROGRAMS, build, need_perf_event, preloaded, report, run

SCENARIOS = [(source.name, name) for source in sorted((PROGRAMS / "host").glob("*.c*"))
             for name in re.findall(r"^SCENARIO\((\w+)\)", source.read_text(), re.MULTILINE)]
WHOLE_PROGRAMS = sorted(path.name for path in (PROGRAMS / "unchanged").glob("[a-z]*.c*"))
CANNOT_RUN_HERE = 77
NEVER_SAMPLED = {"seccomp-allow-list"}  # its filter forbids what a sample needs
SETTINGS = [pytest.param({}, id="default"),
            pytest.param({"GLHEAP_RATE": "5000"}, id="5000Hz"),
            pytest.param({"GLHEAP_LIGHT": "1"}, id="light"),
            pytest.param({"GLHEAP_SOURCE": "faults"}, id="faults", marks=pytest.mark.full)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    for plugin in ("plugin.cpp", "busy_plugin.c"):
        build(f"host/{plugin}", "-shared", "-fPIC", name=folder / Path(plugin).with_suffix(".so"))
    return {source: build(f"host/{source}", "-Wl,-rpath,$ORIGIN", name=folder / Path(source).stem)
            for source in {source for source, _ in SCENARIOS}}


def runs_until_sampled(settings, can_be_sampled=True):
    """Every tick can miss a program that has little user time. Each run must behave."""
    for _ in range(5):
        yield
        if ("GLHEAP_SOURCE" in settings or not can_be_sampled
                or any(report(path)["samples"] for path in Path().glob("*.glh"))):
            return
    pytest.fail("it was never sampled")


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("source, scenario", SCENARIOS)
def test_scenario(programs, source, scenario, settings):
    if "GLHEAP_SOURCE" in settings:
        need_perf_event()
    native = run(programs[source], scenario, timeout=60)
    for _ in runs_until_sampled(settings):
        done = preloaded(programs[source], scenario, env=settings, timeout=60)
        assert native.stdout and (done.stdout, done.stderr) == (native.stdout, native.stderr)


def behaviour(runner, program, settings):
    """From an empty folder, with recordings kept out of it."""
    with tempfile.TemporaryDirectory() as folder:
        done = runner(program, cwd=folder, status=None, stdin=subprocess.DEVNULL, timeout=120,
                      env={**settings, "GLHEAP_OUTPUT": f"{Path.cwd()}/%p.glh"})
    return done.returncode, done.stdout, done.stderr


@pytest.fixture(scope="module", params=WHOLE_PROGRAMS)
def whole_program(request, tmp_path_factory):
    """The program, and what it does without the library."""
    name = tmp_path_factory.mktemp("unchanged") / Path(request.param).stem
    program = build(f"unchanged/{request.param}", "-ldl", name=name)
    status, output, _ = native = behaviour(run, program, {})
    if status == CANNOT_RUN_HERE:
        pytest.skip(output)
    assert output
    return program, native


@pytest.mark.parametrize("settings", SETTINGS)
def test_program(whole_program, settings):
    if "GLHEAP_SOURCE" in settings:
        need_perf_event()
    program, native = whole_program
    for _ in runs_until_sampled(settings, program.name not in NEVER_SAMPLED):
        assert behaviour(preloaded, program, settings) == native


@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak"])
def test_a_sanitized_program_runs_unprofiled(sanitizer):
    program = build("host/resources.c", f"-fsanitize={sanitizer}")
    native = run(program, "no_descriptor_is_held", status=None)
    if native.returncode:
        pytest.skip(f"the sanitizer does not work here: {native.stderr[:200]}")
    profiled = preloaded(program, "no_descriptor_is_held")
    assert profiled.stdout == native.stdout and "sanitizer" in profiled.stderr


def symbols(which):
    lines = run("nm", "-D", which, LIBRARY).stdout.splitlines()
    return {line.split()[-1].split("@")[0] for line in lines if line.split()[-2] not in "wv"}


def test_it_exports_only_its_hooks():
    assert symbols("--defined-only") == set("""
        malloc calloc realloc reallocarray free memalign aligned_alloc posix_memalign valloc pvalloc
        mmap mmap64 munmap mremap madvise pthread_create thrd_create sigaltstack
        sbrk brk shmat shmdt dlopen dlmopen iconv_close fclose
        freelocale __freelocale newlocale __newlocale
        dlclose prctl syscall setuid seteuid setreuid setresuid chroot _exit _Exit glheap_calls_1
        sigaction setrlimit setrlimit64 prlimit prlimit64 mlockall signal __sysv_signal sigprocmask
        pthread_sigmask swapcontext setcontext posix_spawn posix_spawnp system popen
        __asan_default_options execve execv execvp execvpe execl execle execlp
        fexecve execveat""".split())


def test_it_imports_nothing_that_allocates_locks_or_does_io():
    harmless = re.compile(r"""(__)?(mem|str)[a-z_]+ | environ | __environ | bcmp | getauxval
        | __(errno_location|libc_stack_end|curbrk|sbrk|stack_chk_fail)
        | pthread_attr_getstacksize
        | clone | _r_debug | malloc_usable_size | gnu_get_libc_version""", re.VERBOSE)
    at_start_up = {"dlsym", "dlinfo", "dl_iterate_phdr", "__register_atfork", "__cxa_atexit",
                   "__cxa_at_quick_exit"}
    imports = symbols("--undefined-only") - at_start_up
    assert {name for name in imports if not harmless.fullmatch(name) or "dup" in name} == set()
