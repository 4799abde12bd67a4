"""Puts a real recording's names, decompressed, in a folder, for fuzz_names.c to start from."""
import ctypes
import sys
from pathlib import Path

from made import glh

TESTS = Path(__file__).resolve().parent.parent

chunks = glh.Recording.read(TESTS / "recordings/v1-packed.glh").chunks
packed = next(chunk.payload for chunk in chunks if chunk.kind == glh.NAMES)
plain = ctypes.create_string_buffer(1 << 20)
length = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), packed,
                                                     ctypes.c_size_t(len(packed)))
assert length > 0
Path(sys.argv[1], "seed").write_bytes(plain.raw[:length])
