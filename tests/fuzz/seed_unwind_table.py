"""Puts one function's unwind tables in a folder, for fuzz_unwind_table.c to start from."""
import struct
import sys
from pathlib import Path


def entry(body):
    return struct.pack("<I", len(body)) + body


CIE_AT = 20
cie = entry(bytes(4) + b"\1zR\0" + bytes.fromhex("01 78 10 01 1b 0c0708 9001"))
fde_at = CIE_AT + len(cie)
index = struct.pack("<4BiIii", 1, 0x1b, 3, 0x3b, CIE_AT - 4, 1, 0, fde_at)
# A frame pointer's prologue, a remembered row, and a realigned frame's expressions.
steps = bytes.fromhex("41 0e10 8602 43 0d06 50 0a 0c0708 50 0b 50 0f03767806 1006027600")
fde = entry(struct.pack("<IiIB", fde_at + 4 - CIE_AT, -(fde_at + 8), 256, 0) + steps)
Path(sys.argv[1], "seed").write_bytes(index + cie + fde)
