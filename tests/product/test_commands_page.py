"""docs/commands.md and the commands' own help name the same options."""
import re

import pytest
from harness import ROOT, glheap

PAGE = (ROOT / "docs/commands.md").read_text()
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
COMMANDS = [name for name in SECTIONS if name.islower()]


def options_in(text):
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z0-9-]*|-[a-zA-Z]\b)", text))


def test_every_command_has_a_section():
    listed = glheap("--help").stdout.split("Commands:")[1]
    assert sorted(re.findall(r"^  (\w+) ", listed, re.MULTILINE)) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_section_names_just_its_options(command):
    usage = re.findall(r"^  (-\S+(?: --\S+)?)", glheap(command, "--help-all").stdout, re.MULTILINE)
    offered = {name for name in options_in(" ".join(usage)) if not re.match("-h$|--help", name)}
    shared = options_in(SECTIONS["Choosing what to read"])
    assert offered - shared <= options_in(SECTIONS[command]) <= offered


def test_every_setting_has_its_variable():
    variables = set(re.findall(r'"(GLHEAP_\w+)"', (ROOT / "format/settings.c").read_text()))
    assert variables and variables <= set(re.findall(r"GLHEAP_\w+", SECTIONS["record"]))
