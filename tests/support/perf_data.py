"""Writes perf.data files, for the forms of which there is no real one with memory samples."""
import struct

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGISTERS, STACK, \
    WEIGHT, DATA_SRC, IDENTIFIER = (1 << bit for bit in range(17))
WEIGHT_STRUCT = 1 << 24
USUAL = IP | TID | TIME | ADDR | ID | CPU | PERIOD | WEIGHT | DATA_SRC
USER = 2
LOAD_L1, LOAD_DRAM, STORE_L1, NO_ACCESS = 0x10268100142, 0x11a68201042, 0x1e05080144, 0x1e05080021
ARCHITECTURE, PROCESSOR = 6, 9


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


def framed(kind, body, misc=USER):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def zstd_blocks(data, size):
    """One endless zstd frame of stored blocks, cut with no regard for blocks or records."""
    blocks = [data[at:at + 1000] for at in range(0, len(data), 1000)]
    stream = b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(
        (len(block) << 3).to_bytes(3, "little") + block for block in blocks)
    return [stream[at:at + size] for at in range(0, len(stream), size)]


class PerfData:
    """Two events with the ids 1 and 2. Records are stamped in the order that they are added."""

    def __init__(self, fields=USUAL, attr_size=128, config=0x1cd):
        self.fields, self.attr_size, self.config = fields, attr_size, config
        self.records, self.texts, self.build_ids = [], {}, {}

    def chosen(self, *parts):
        return b"".join(part for field, part in parts if self.fields & field)

    def add(self, kind, body, pid=1, misc=USER):
        trailer = self.chosen((TID, words(pid << 32 | pid)), (TIME, words(len(self.records) + 1)),
                              (ID, words(1)), (STREAM_ID, words(1)), (CPU, words(0)),
                              (IDENTIFIER, words(1)))
        self.records.append(framed(kind, body + trailer, misc))

    def map(self, start, size, path, pid=1, offset=0, code=False):
        self.add(10, struct.pack("<IIQQQ24xII", pid, pid, start, size, offset, 5 if code else 3, 2)
                 + padded(str(path)), pid)

    def fork(self, pid, parent):
        self.add(7, struct.pack("<IIIIQ", pid, parent, pid, parent, 0), pid)

    def exec(self, pid, name):
        self.add(3, struct.pack("<II", pid, pid) + padded(name), pid, USER | 1 << 13)

    def sample(self, address, source=LOAD_L1, pid=1, ip=0x1000, callers=(), event=1, count=1):
        chain = [2**64 - 512, ip, *callers]
        for _ in range(count):
            self.records.append(framed(9, self.chosen(
                (IDENTIFIER, words(event)), (IP, words(ip)), (TID, words(pid << 32 | pid)),
                (TIME, words(len(self.records) + 1)), (ADDR, words(address)), (ID, words(event)),
                (STREAM_ID, words(event)), (CPU, words(0)), (PERIOD, words(100)),
                (READ, words(7)), (CALLCHAIN, words(len(chain), *chain)),
                (RAW, struct.pack("<I12x", 12)), (BRANCHES, words(1, 7, 7, 7)),
                (REGISTERS, words(2, 7, 7)), (STACK, words(16, 7, 7, 16)), (WEIGHT, words(10)),
                (WEIGHT_STRUCT, words(77 << 32 | 10)), (DATA_SRC, words(source)))))

    def attr(self):
        sample_id_all, two_registers = 1 << 18, 0b101
        attr = struct.pack("<IIQQQQQ32xQ", 4, self.attr_size, self.config, 100, self.fields, 0,
                           sample_id_all, two_registers)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def features(self):
        listed = {number: struct.pack("<I", len(padded(text))) + padded(text)
                  for number, text in self.texts.items()}
        listed[2] = b"".join(framed(0, struct.pack("<i24s", -1, build_id) + padded(str(path)))
                             for path, build_id in self.build_ids.items())
        return sorted(listed.items())

    def data(self, compression=None):
        data = b"".join(self.records)
        if compression == 81:
            return b"".join(framed(81, part) for part in zstd_blocks(data, 333))
        if compression == 83:
            return b"".join(framed(83, words(len(part)) + part + bytes(-len(part) % 8))
                            for part in zstd_blocks(data, 333))
        return data

    def as_pipe(self, compression=None):
        events = b"".join(framed(64, self.attr() + words(event)) for event in (1, 2))
        features = b"".join(framed(80, words(number) + body) for number, body in self.features())
        return b"PERFILE2" + words(16) + events + features + self.data(compression)

    def as_file(self, compression=None):
        data, features = self.data(compression), self.features()
        events = b"".join(self.attr() + words(104 + 8 * index, 8) for index in (0, 1))
        start = 120 + len(events)
        place, table = start + len(data) + 16 * len(features), b""
        for _, body in features:
            table += words(place, len(body))
            place += len(body)
        header = b"PERFILE2" + words(104, self.attr_size + 16, 120, len(events), start, len(data),
                                     0, 0, sum(1 << number for number, _ in features), 0, 0, 0)
        return header + words(1, 2) + events + data + table + b"".join(b for _, b in features)
