"""`glheap check --from`: the XML that users already have."""
import re
import socket
from pathlib import Path

import pytest

from checked import check, found
from harness import build, need, refusal, run

ERRORS = [("overflow", "orders", "price"), ("use-after-free", "pending", "quantity"),
          ("double-free", "draft", None)]


def log_of(*command, tool="memcheck"):
    need("valgrind")
    run("valgrind", f"--tool={tool}", "--xml=yes", "--xml-file=log.xml", *command)
    return Path("log.xml").read_bytes()


def read(data, status=1):
    Path("edited.xml").write_bytes(data)
    return check("--from=edited.xml", status=status)


def refused(data):
    Path("edited.xml").write_bytes(data)
    return refusal("check", "--from=edited.xml")


def test_a_log_reads_the_same_however_it_was_saved():
    log = log_of(build("check/accesses.c", "-O1", "-w"), b"caf\xe9 \x1b<&>")
    expected = read(log)
    assert (found(expected), expected["complete"]) == (ERRORS, True)
    assert [error["site"]["line"] for error in expected["errors"]] == [15, 20, 25]
    for saved in (log.replace(b"\n", b"\r\n"), log.replace(b"\n", b"\r"), b"\xef\xbb\xbf" + log,
                  b"$ valgrind <args>\n\n" + log + b"make: done\n", log + b"\0" * 100):
        assert read(saved) == expected
    assert [error["count"] for error in read(log + log)["errors"]] == [2, 2, 2]


def test_a_log_that_is_cut_short_keeps_its_whole_errors():
    log = log_of(build("check/accesses.c", "-O1", "-w"))
    ends = [match.end() for match in re.finditer(b"</error>", log)]
    for count, end in enumerate(ends):
        result = read(log[:end - 40], status=1 if count else 2)
        assert (found(result), result["complete"]) == (ERRORS[:count], False)
        assert "cut short" in result["notes"][0]


@pytest.mark.parametrize("change", ["removed", "rebuilt"])
def test_without_the_binary_the_logs_own_lines_stand(change):
    program = build("check/accesses.c", "-O1", "-w")
    log = log_of(program)
    Path(program).unlink()
    if change == "rebuilt":
        build("check/kinds.c", "-O1", "-w", name=Path(program).name)
    result = read(log)
    assert found(result)[0] == ("overflow", "main (accesses.c:31)", None)
    assert "has been rebuilt" in result["notes"][0]


@pytest.mark.parametrize("tag", ["obj", "kind"])
def test_a_name_that_is_not_utf_8(tag):
    log = log_of(build("check/accesses.c", "-O1", "-w"))
    end = f"</{tag}>".encode()
    assert len(read(log.replace(end, b"\xe9" + end))["errors"]) == len(ERRORS)


def test_helgrinds_log():
    log_of(build("check/race.c", "-O1", "-w", "-pthread"), tool="helgrind")
    assert found(check("--from=log.xml")) == [("race", "totals", "misses")]


def test_a_child_that_shared_its_parents_file():
    log = log_of(build("check/endings.c"), "fork")
    assert [(error["object"], error["count"]) for error in read(log)["errors"]] == [("orders", 2)]


HEAD = b'<?xml version="1.0"?>\n<valgrindoutput>\n<protocolversion>4</protocolversion>\n'


@pytest.mark.parametrize("data, cause", [
    (b"", "it is empty"),
    (b"==12== Memcheck, a memory error detector\n", "--xml=yes"),
    (b'<?xml version="1.0"?><testsuite/>', "starts with the element testsuite"),
    (HEAD.decode().encode("utf-16"), "UTF-16"),
    (HEAD, "ends before it says which"),
    (HEAD + b"<protocoltool>drd</protocoltool>", "this is from drd"),
    (HEAD.replace(b"4", b"2"), "too old"),
    (HEAD + b"<error></stack>", "edited.xml:4: the XML is damaged"),
    (HEAD + b"<a>" * 100, "nested deeper"),
    (HEAD + b"<a>" + b"x" * (17 << 20), "longer than 16 MiB"),
    (b"\x7fELF" * (1 << 19), "no <valgrindoutput>")], ids=lambda value: str(value)[:20])
def test_anything_else_is_refused_with_the_cause(data, cause):
    assert cause in refused(data)


def test_no_entity_or_url_is_fetched():
    Path("secret").write_text("hidden words")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/log.dtd"
        for declaration in (f'SYSTEM "{url}"', f'[<!ENTITY e SYSTEM "{url}">]',
                            f'[<!ENTITY e SYSTEM "file://{Path("secret").resolve()}">]'):
            message = refused(f"<!DOCTYPE valgrindoutput {declaration}><valgrindoutput>"
                              "<protocoltool>&e;</protocoltool></valgrindoutput>".encode())
            assert "entities are never read" in message and "hidden" not in message
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
