"""Writes recordings to order, for benchmarks and tests. It follows docs/recording-format.md."""
import struct
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple, Optional, Sequence, Union

(STRINGS, METADATA, MODULES, FRAMES, OWNERS, COUNTERS, THREADS, SAMPLES, HEAP, TABLES, ROWS,
 NAMES, MAPPINGS) = range(1, 14)
ENDED, PACKED, DESCENDANT = 1, 2, 4
TIMER, PEBS, IBS, FAULTS, SIM = range(1, 6)
NOWHERE, BLOCK, GLOBAL, STACK, THREAD_LOCAL, ALLOCATOR, GLHEAP = range(7)
NO_ACCESS, EXACT, RECOMPUTED, CHASED, OBJECT_ONLY, AFTER_BRANCH = range(6)
MALLOC, CALLOC, REALLOC, MMAP, MREMAP, POOL = range(1, 7)
READ, WRITE = 1, 2

SLOT_BYTES = 8192
HEADER = struct.Struct("<8sIIQQIIIIII")
CHUNK = struct.Struct("<6I40x")
LAYOUTS = {METADATA: struct.Struct("<IIQ"), MODULES: struct.Struct("<II4QII32sQQ"),
           FRAMES: struct.Struct("<IIQII"), OWNERS: struct.Struct("<4I"),
           COUNTERS: struct.Struct("<II7Q"), THREADS: struct.Struct("<II16s"),
           SAMPLES: struct.Struct("<II5QqQ4IH6B2H4x"), HEAP: struct.Struct("<IIQQ"),
           TABLES: struct.Struct("<4I"), MAPPINGS: struct.Struct("<II7Q")}


class Sample(NamedTuple):
    tid: int = 1
    stack: int = 0
    time_ns: int = 0
    period: int = 4_000_000
    instruction: int = 0x1000
    address: int = 0
    block_bytes: int = 0
    offset: int = 0
    data_source: int = 0
    latency: int = 0
    owner: int = 0
    module: int = 0
    phase: int = 0
    cpu: int = 0xffff
    width: int = 8
    source: int = TIMER
    target: int = BLOCK
    recovery: int = EXACT
    access: int = READ
    residency: int = 0
    cpu_node: int = 0
    page_node: int = 0


class Chunk(NamedTuple):
    kind: int
    record_bytes: int
    lane: int
    payload: bytes


class Recording:
    """A recording's chunks. Records go into slots, as the library writes them."""

    def __init__(self, run_id: int = 1, flags: int = ENDED) -> None:
        self.run_id, self.flags = run_id, flags
        self.version, self.thinning, self.peak_epoch = 1, 0, 0
        self.last_string = self.last_owner = self.last_table = 0
        self.chunks: list[Chunk] = []

    @classmethod
    def read(cls, path: Path) -> "Recording":
        data = path.read_bytes()
        _, _, at, run_id, used, slot, flags, thinning, _, epoch, last = HEADER.unpack_from(data)
        recording = cls(run_id, flags)
        recording.thinning, recording.peak_epoch, recording.last_string = thinning, epoch, last
        while at < used:
            kind, _, length, record_bytes, filled, lane = CHUNK.unpack_from(data, at)
            payload = data[at + CHUNK.size:at + min(length, CHUNK.size + filled)]
            if kind:
                recording.chunks.append(Chunk(kind, record_bytes, lane, payload))
            at += length if kind else slot
        return recording

    def records(self, kind: int) -> Iterator[tuple[int, ...]]:
        layout = LAYOUTS[kind]
        for chunk in self.chunks:
            if chunk.kind == kind:
                whole = chunk.payload[:len(chunk.payload) // layout.size * layout.size]
                yield from (record for record in layout.iter_unpack(whole) if record[0])

    def drop(self, *kinds: int) -> None:
        self.chunks = [chunk for chunk in self.chunks if chunk.kind not in kinds]

    def append(self, kind: int, record: bytes, lane: int = 0) -> None:
        record_bytes = 0 if kind == STRINGS else len(record)
        for index in range(len(self.chunks) - 1, max(len(self.chunks) - 9, -1), -1):
            chunk = self.chunks[index]
            if (chunk[:3] == (kind, record_bytes, lane)
                    and CHUNK.size + len(chunk.payload) + len(record) <= SLOT_BYTES):
                self.chunks[index] = chunk._replace(payload=chunk.payload + record)
                return
        self.chunks.append(Chunk(kind, record_bytes, lane, record))

    def add(self, kind: int, *fields: Union[int, bytes]) -> None:
        self.append(kind, LAYOUTS[kind].pack(*fields))

    def string(self, text: Union[str, bytes]) -> int:
        data = text.encode() if isinstance(text, str) else text
        self.last_string += 1
        self.append(STRINGS, struct.pack("<II", self.last_string, len(data)) + data
                    + bytes(-len(data) % 8))
        return self.last_string

    def metadata(self, key: str, value: Union[int, str, bytes]) -> None:
        if isinstance(value, int):
            self.add(METADATA, self.string(key), 0, value)
        else:
            self.add(METADATA, self.string(key), self.string(value), 0)

    def owner(self, name: Union[str, bytes], origin: int = MALLOC) -> int:
        self.last_owner += 1
        self.add(OWNERS, self.last_owner, 0, self.string(name), origin)
        return self.last_owner

    def samples(self, samples: Iterable[Sample], lane: Optional[int] = None) -> None:
        layout = LAYOUTS[SAMPLES]
        data = b"".join(layout.pack(*sample) for sample in samples)
        step = (SLOT_BYTES - CHUNK.size) // layout.size * layout.size
        self.chunks += [Chunk(SAMPLES, layout.size, self.thinning if lane is None else lane,
                              data[at:at + step]) for at in range(0, len(data), step)]

    def table(self, name: str, columns: str, keys: int, rows: Iterable[Sequence[int]]) -> None:
        self.last_table += 1
        self.add(TABLES, self.last_table, self.string(name), self.string(columns), keys)
        for row in rows:
            self.append(ROWS, struct.pack(f"<I4x{len(row)}Q", self.last_table, *row))

    def write(self, path: Union[str, Path]) -> Path:
        packed = self.flags & PACKED
        parts = []
        for kind, record_bytes, lane, payload in self.chunks:
            length = max(CHUNK.size + len(payload) + -len(payload) % 8, 0 if packed else SLOT_BYTES)
            parts.append((CHUNK.pack(kind, 0, length, record_bytes, len(payload), lane)
                          + payload).ljust(length, b"\0"))
        start = HEADER.size if packed else SLOT_BYTES
        header = HEADER.pack(b"\x89GLHEAP\n", self.version, start, self.run_id,
                             start + sum(map(len, parts)), SLOT_BYTES, self.flags, self.thinning, 0,
                             self.peak_epoch, self.last_string)
        Path(path).write_bytes(b"".join([header.ljust(start, b"\0"), *parts]))
        return Path(path)
