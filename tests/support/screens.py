"""Reads what glheap prints for a terminal."""
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

from harness import GLHEAP, glheap, insist


def too_wide(text, columns):
    """A command stays on one line, so that it can be copied."""
    return [line for line in text.splitlines()
            if len(line) > columns and not line.startswith(("   Predict: ", "   Confirm: "))]


def screen(*arguments, columns=100, **options):
    """The output at this width, which it must fit."""
    text = glheap(*arguments, env={"COLUMNS": str(columns), "LC_ALL": "C.UTF-8"}, **options).stdout
    assert not too_wide(text, columns)
    return text


def on_terminal(*arguments, columns, stream="stdout", **variables):
    """The output on a pseudo-terminal, with its escape sequences."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **variables}
    with subprocess.Popen([GLHEAP, *arguments], env=environment, **{stream: theirs}) as child:
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as terminal:
            try:
                while part := terminal.read(65536):
                    output += part
            except OSError:  # EIO is how a pseudo-terminal ends
                pass
    insist(child.returncode >= 0, f"{arguments} died of signal {-child.returncode}")
    return output.decode()


def row(text, word):
    """The cells of the first table row that has `word` as a cell."""
    rows = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]
    found = [cells for cells in rows if word in cells]
    assert found, f"no row has {word}:\n{text}"
    return found[0]


def section(text, heading):
    """From a heading to the next blank line."""
    found = [part for part in text.split("\n\n") if part.startswith(heading)]
    assert found, f"no section {heading}:\n{text}"
    return found[0]


def flowed(text):
    """Without the line breaks that wrapping put in."""
    return " ".join(text.split())
