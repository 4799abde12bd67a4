"""The page and the exports of a full 64 MiB recording: time, memory, size, and time to open."""
import shutil
import tempfile
from pathlib import Path

import chromium
from full_recording import full_recording
from measure import GLHEAP, Command, medians, print_table

FORMATS = ["callgrind", "cachegrind", "massif", "pprof", "folded", "csv"]


def time_writing(folder: Path, recording: Path) -> None:
    commands = {"page.html": Command([GLHEAP, "html", recording, "-o", "page.html"])}
    for name in FORMATS:
        commands[name] = Command([GLHEAP, "export", f"--format={name}", recording, "-o", name])
    print_table(["Output", "CPU", "Peak memory", "Size"],
                [[name, f"{cost.cpu_seconds:.2f} s", f"{cost.peak_mib:.0f} MiB",
                  f"{(folder / name).stat().st_size / 1e6:.2f} MB"]
                 for name, cost in medians(commands, 3, folder).items()])


def time_opening(folder: Path) -> None:
    """From the browser's start to a screenshot, beside the same for an empty page."""
    (folder / "empty.html").touch()
    costs = medians({view: Command(["chromium", *chromium.FLAGS, "--user-data-dir=profile",
                                    "--screenshot", f"{folder.as_uri()}/{view}"])
                     for view in ["empty.html", "page.html", "page.html#measured/objects/0",
                                  "page.html#measured/flame"]}, 3)
    empty = costs.pop("empty.html")
    print_table(["Opening, above an empty page", "CPU", "Wall"],
                [[view, f"{cost.cpu_seconds - empty.cpu_seconds:.2f} s",
                  f"{cost.wall_seconds - empty.wall_seconds:.2f} s"]
                 for view, cost in costs.items()])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        time_writing(Path(name), full_recording(Path(name)))
        if shutil.which("chromium"):
            time_opening(Path(name))
        else:
            print("Install chromium to time the opening of the page.")


if __name__ == "__main__":
    main()
