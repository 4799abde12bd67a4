"""Installing, moving and removing the product; its Debian package, completion and man page."""
import json
import os
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, GLHEAP, ROOT, allocated_at, build, glheap, need, report, run
from roots import DISTRO, need_root_of
from shop import SHOP

INSTALLED = {"bin/glheap", "lib/libglheap.so", "include/glheap.h", "include/glheap.f90",
             "share/man/man1/glheap.1", "share/pkgconfig/glheap.pc",
             "share/bash-completion/completions/glheap"}
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


def make(*arguments, folder=ROOT, build_folder=BUILD):
    return run("make", "-C", folder, f"BUILD={build_folder}", *arguments, timeout=900,
               env={"MAKEFLAGS": "", "DEBEMAIL": ""})


def files_under(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def check_that_it_profiles(prefix):
    program = build(SHOP)
    for command, rounds in ("record", 800), ("sim", 2):
        run(prefix / "bin/glheap", command, "-o", "run.glh", "--", program, rounds)
        assert allocated_at(report("run.glh"), SHOP, "orders")["share"] > 0.05
        run(prefix / "bin/glheap", "html", "run.glh", "-o", "page.html")


def commands():
    return re.findall(r"^  ([a-z]+)  ", glheap("--help").stdout.split("Commands:")[1], re.M)


def options_of(command):
    text = glheap(command, "--help-all").stdout
    return set(re.findall(r"^ +(?:-., )?(--(?!help)[a-z0-9-]+)", text, re.M))


@pytest.mark.full
def test_uninstall_removes_what_was_installed_and_nothing_else(tmp_path):
    prefix = tmp_path / "stage/opt/my tools"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/other").touch()
    place = [f"DESTDIR={tmp_path}/stage", "PREFIX=/opt/my tools"]
    make("install", *place)
    make("install", f"PREFIX={tmp_path}/second")
    assert INSTALLED <= files_under(prefix) == files_under("second") | {"bin/other"}
    make("uninstall", *place)
    assert files_under("stage") == {"opt/my tools/bin/other"}
    assert not list(prefix.rglob("*glheap*"))
    assert INSTALLED <= files_under("second")


@pytest.mark.full
def test_meson_uninstalls_its_own_installation(tmp_path):
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", tmp_path / "stage")
    assert list(Path("stage").rglob("libglheap.so"))
    make("install", f"PREFIX={tmp_path}/other")
    run("ninja", "-C", BUILD, "uninstall")
    assert files_under("stage") == set() and INSTALLED <= files_under("other")


@pytest.mark.full
def test_pkg_config_finds_the_header_in_a_moved_tree(tmp_path):
    need("pkg-config")
    make("install", f"PREFIX={tmp_path}/first")
    moved = Path("first").rename(tmp_path / "moved")

    def ask(question):
        path = {"PKG_CONFIG_PATH": str(moved / "share/pkgconfig")}
        return run("pkg-config", question, "glheap", env=path).stdout.strip()

    Path("user.c").write_text('#include <glheap.h>\nint main(void) { glheap_phase("x"); }\n')
    run("gcc", "user.c", *shlex.split(ask("--cflags")), *shlex.split(ask("--libs")))
    assert Path(ask("--variable=preload")).samefile(moved / "lib/libglheap.so")
    assert glheap("--version").stdout.split()[1] == ask("--modversion")


@pytest.mark.full
def test_an_archive_of_a_fresh_clone_installs_a_tree_that_outlives_it(tmp_path):
    need("git", "valgrind", ROOT / ".git")
    run("git", "clone", "--quiet", ROOT, "clone")
    run("meson", "setup", "clone/build", "clone")
    run("meson", "dist", "-C", "clone/build", "--no-tests", "--formats=gztar")
    archive, = Path("clone/build/meson-dist").glob("*.tar.gz")
    run("tar", "-xf", archive, "--one-top-level=source", "--strip-components=1")
    # Another libdir than the default, as some distributions have.
    run("meson", "setup", "source/build", "source", f"--prefix={tmp_path}/first",
        "--libdir=lib64/private")
    run("meson", "install", "-C", "source/build", timeout=900)
    shutil.rmtree("clone")
    shutil.rmtree("source")
    check_that_it_profiles(Path("first").rename(tmp_path / "moved here"))


@pytest.fixture(scope="module")
def package():
    need("dpkg-shlibdeps", "valgrind")
    return Path(re.search(r"^wrote (.*)", make("deb").stdout, re.M)[1])


@pytest.mark.full
def test_the_package_depends_on_every_library_that_is_loaded(package):
    depends = re.findall(r"(?:^|, )(\S+)", run("dpkg-deb", "-f", package, "Depends").stdout)
    for stem in "libc6", "libzydis", "libdw", "libglib", "libjansson", "libpapi":
        assert any(name.startswith(stem) for name in depends), (stem, depends)
    assert not [name for name in depends if re.search("-dev|node|python", name)]
    assert "valgrind" in run("dpkg-deb", "-f", package, "Recommends").stdout


@pytest.mark.full
def test_the_package_puts_the_library_where_the_loader_looks(package, tmp_path):
    run("dpkg-deb", "--extract", package, "root")
    searched = re.findall(r"^ +(/\S+) \(system search path\)",
                          run("/lib64/ld-linux-x86-64.so.2", "--help").stdout, re.M)
    run(build(SHOP), env={"LD_LIBRARY_PATH": ":".join(f"{tmp_path}/root{f}" for f in searched),
                          "LD_PRELOAD": "libglheap.so"})
    assert allocated_at(report(), SHOP, "orders")["allocations"] == 1
    check_that_it_profiles(tmp_path / "root/usr")


@pytest.mark.full
def test_the_package_follows_debian_policy_once_it_has_a_maintainer(package):
    need("lintian")
    assert "@" not in run("dpkg-deb", "-f", package).stdout
    make("deb", "DEBFULLNAME=Package test", "DEBEMAIL=test@glheap.test")
    run("lintian", "--fail-on=error", package)


@pytest.mark.full
def test_the_package_installs_and_profiles_in_a_bare_system(package):
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    need_root_of(release)
    run("tar", "-cf", "files.tar", build(SHOP).name, "-C", package.parent, package.name)
    script = """cd /tmp; tar -x; export DEBIAN_FRONTEND=noninteractive
        { dpkg --unpack ./*.deb; apt-get update; apt-get -y --fix-broken install; } >&2
        glheap record -o record.glh -- ./shop 800 >&2; glheap report --json record.glh
        echo @@; glheap sim -o sim.glh -- ./shop 2 >&2; glheap report --json sim.glh
        echo @@; LD_PRELOAD=libglheap.so ./shop 800 >&2; glheap report --json
        dpkg --purge glheap >&2; test -z "$(find /usr -name '*glheap*')" """
    with open("files.tar") as files:
        done = run(DISTRO, "--bare", release, "sh", "-ec", script, stdin=files, timeout=550)
    profiles = [json.loads(text) for text in done.stdout.split("@@\n")]
    assert [allocated_at(each, SHOP, "orders")["share"] > 0.05 for each in profiles] == [True] * 3


def completions(line):
    script = """source "$1"; source "$2"; COMP_LINE=$3 COMP_POINT=${#3}
        read -ra COMP_WORDS <<<"${3//=/ = }"; [[ $3 != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _glheap; printf '%s\\n' "${COMPREPLY[@]}" """
    return set(run("bash", "-c", script, "bash", BASH_COMPLETION, ROOT / "packaging/glheap.bash",
                   line, env={"PATH": f"{GLHEAP.parent}:{os.environ['PATH']}"}).stdout.split())


@pytest.mark.full
def test_completion_offers_commands_options_values_and_recordings():
    need(BASH_COMPLETION)
    Path("run.glh").touch()
    Path("run.txt").touch()
    assert completions("glheap re") == {"record", "report", "replay"}
    assert completions("glheap export --fo") == {"--format="}
    assert completions("glheap export --format=c") == {"callgrind", "cachegrind", "csv"}
    assert completions("glheap report ru") == {"run.glh"}
    assert completions("glheap import ru") == {"run.glh", "run.txt"}
    assert "bash" in completions("glheap record -- bas")


def test_the_man_page_names_every_command_and_option():
    text = (ROOT / "packaging/glheap.1.in").read_text().replace("\\-", "-")
    sections = dict(re.findall(r"^\.S[SH] \"?(\w+).*?\n(.*?)(?=^\.S[SH] )", text, re.M | re.S))
    assert len(commands()) > 10
    for command in commands():
        described = set(re.findall(r"--[a-z][a-z0-9-]*", sections[command] + sections["PART"]))
        assert options_of(command) - described == set(), command


@pytest.mark.full
def test_the_man_page_typesets_without_warnings():
    need("man")
    done = run("man", "--warnings", "--local-file", BUILD / "packaging/glheap.1")
    assert done.stderr == "" and glheap("--version").stdout.strip() in done.stdout
