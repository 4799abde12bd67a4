"""Joins the page's files into one, and writes it as C: the text before the data and after it."""
import argparse
import base64
import hashlib
import re
from pathlib import Path


def digests(tag: str, page: str) -> str:
    """What a content security policy must list to let the page's own elements, alone, run."""
    bodies = re.findall(f"<{tag}>(.*?)</{tag}>", page, re.DOTALL)
    hashes = (base64.b64encode(hashlib.sha256(body.encode()).digest()) for body in bodies)
    return " ".join(f"'sha256-{digest.decode()}'" for digest in hashes)


def join(files: dict[str, Path]) -> str:
    def inline(tag: str, name: str) -> str:
        text = files[name].read_text(encoding="utf-8")
        if re.search(f"</{tag}|<!--", text, re.IGNORECASE):
            raise SystemExit(f"{files[name]} holds text that would end its <{tag}> element")
        return f"<{tag}>{text}</{tag}>"

    page = files["page.html"].read_text(encoding="utf-8")
    page = re.sub(r'<link rel="stylesheet" href="(.*?)">', lambda m: inline("style", m[1]), page)
    page = re.sub(r'<script src="(.*?)"></script>', lambda m: inline("script", m[1]), page)
    return (page.replace("@SCRIPTS@", digests("script", page))
            .replace("@STYLES@", digests("style", page)))


def c_string(name: str, text: str) -> str:
    data = text.encode()
    rows = ("\\x" + data[at:at + 24].hex(" ").replace(" ", "\\x") for at in range(0, len(data), 24))
    return f"const char {name}[] =\n" + "\n".join(f'"{row}"' for row in rows) + ";\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    before, after = join({file.name: file for file in arguments.files}).split("@DATA@")
    arguments.output.write_text(c_string("glh_page_before_data", before)
                                + c_string("glh_page_after_data", after))


if __name__ == "__main__":
    main()
