"""Puts Valgrind's logs of faulty programs in a folder, for fuzz_valgrind_xml.c to start from."""
import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "programs/check"
corpus = Path(sys.argv[1]).resolve()

for name, tool in (("accesses", "memcheck"), ("kinds", "memcheck"), ("race", "helgrind"),
                   ("locks", "helgrind")):
    program = corpus.parent / name
    subprocess.run(["cc", "-O1", "-g", "-w", "-pthread", PROGRAMS / f"{name}.c", "-o", program],
                   check=True)
    log = subprocess.run(["valgrind", f"--tool={tool}", "--xml=yes", "--xml-fd=1", program],
                         capture_output=True, text=True, check=False).stdout
    # With each error alone, a mutation is likelier to hit what matters.
    head = log[:log.index("<error>")]
    for number, error in enumerate(re.findall(r"<error>.*?</error>", log, re.DOTALL)):
        (corpus / f"{name}-{number}").write_text(f"{head}{error}</valgrindoutput>\n")
    (corpus / name).write_text(log)
