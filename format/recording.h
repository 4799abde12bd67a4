/* The layout of a .glh file; docs/recording-format.md explains it.
 *
 * Released layouts only grow: add chunk kinds, enum values and trailing fields, and never move or
 * reuse one. Numbers are little-endian. Ids start at 1 and belong to one file; 0 means none.
 * A record's first word is never 0 and is stored last, so readers skip records that start with 0.
 */
#pragma once
#include <stdint.h>

#define GLH_MAGIC "\x89GLHEAP\n"

enum {
    GLH_FORMAT_VERSION = 1,
    GLH_SLOT_BYTES = 8192, /* the header's and each chunk's size until the file is packed */
    GLH_MAX_TEXT_BYTES = 8000,
    GLH_MAX_DEPTH = 128,
    GLH_MAX_BUILD_ID_BYTES = 32,
    GLH_LANES = 40,
};

/* Records that are thinned. Each lies in a lane, and lane N + 1 gets half as many as lane N.
 * Raising the series' thinning to T drops the lanes below T in one store. */
enum glh_series { GLH_SERIES_SAMPLES, GLH_SERIES_HEAP, GLH_SERIES_COUNT };

enum glh_header_flag {
    GLH_ENDED = 1,      /* it reached exit or _exit; clear after a crash, a kill or an exec */
    GLH_PACKED = 2,     /* chunks are trimmed, and names follow them */
    GLH_DESCENDANT = 4, /* not the first process of its run */
    GLH_JOINED = 8      /* it has chunks of GLH_CHUNK_RECORDING */
};

struct glh_header {
    char magic[8];
    uint32_t version;
    uint32_t header_bytes; /* where the first chunk starts */
    uint64_t run_id;
    uint64_t used_bytes; /* where the last chunk ends; a shorter file is truncated */
    uint32_t slot_bytes; /* the length of a chunk whose kind is still 0 */
    uint32_t flags;
    uint32_t thinning[GLH_SERIES_COUNT]; /* a sample stands for 2^thinning times its period */
    uint32_t peak_epoch;                 /* see glh_owner_counters */
    uint32_t last_string;
};

enum glh_chunk_kind {
    GLH_CHUNK_UNWRITTEN,
    GLH_CHUNK_STRINGS,
    GLH_CHUNK_METADATA,
    GLH_CHUNK_MODULES,
    GLH_CHUNK_FRAMES,
    GLH_CHUNK_OWNERS,
    GLH_CHUNK_COUNTERS,
    GLH_CHUNK_THREADS,
    GLH_CHUNK_SAMPLES,
    GLH_CHUNK_HEAP,
    GLH_CHUNK_TABLES,
    GLH_CHUNK_ROWS,
    GLH_CHUNK_NAMES, /* packed files only: bytes that report/symbols/ writes and reads */
    GLH_CHUNK_MAPPINGS,
    GLH_CHUNK_RECORDING, /* packed files only: the whole packed file of another process */
    GLH_CHUNK_KINDS
};

struct glh_chunk {
    uint32_t kind;
    uint32_t generation;   /* changes when the slot is reused; a live reader checks it twice */
    uint32_t bytes;        /* with this header; a multiple of 8 */
    uint32_t record_bytes; /* 0 for strings and names, whose lengths vary */
    uint32_t filled_bytes; /* claimed by records; may run past the chunk's end */
    uint32_t lane;
    uint32_t reserved[10]; /* keeps the records on cache lines of their own */
};

/* The text follows, with no terminator, padded to a multiple of 8 bytes. It may be any bytes.
 * An entry with id 0 is unfinished; if its length is 0 too, the chunk ends there. */
struct glh_string {
    uint32_t id;
    uint32_t bytes;
};

/* Metadata, by the keys in metadata.h. Of two with one key, the later holds. */
struct glh_metadata_entry {
    uint32_t key;  /* string */
    uint32_t text; /* string */
    uint64_t number;
};

enum glh_module_flag { GLH_MODULE_PROGRAM = 1 };

struct glh_module {
    uint32_t id;
    uint32_t path;       /* string; absolute where the module is a file */
    uint64_t start, end; /* as mapped, bss included */
    uint64_t bias;       /* the address in memory less the address in the file */
    uint64_t loaded_ns;  /* when it was first seen */
    uint32_t flags;
    uint32_t build_id_bytes;
    uint8_t build_id[GLH_MAX_BUILD_ID_BYTES];
    uint64_t file_bytes, modified_ns; /* identify a file that has no build ID */
};

/* A call stack is the id of its outermost frame; `inner` leads to the innermost, and is always
 * less than `id`. glheap's own frames are left out. */
struct glh_frame {
    uint32_t id;
    uint32_t inner;
    uint64_t address; /* a return address, or an interrupted one plus 1: look up address - 1 */
    uint32_t module;
    uint32_t reserved;
};

/* How a block came to be. */
enum glh_origin {
    GLH_FROM_MALLOC = 1, /* or an aligned allocator, or operator new */
    GLH_FROM_CALLOC,
    GLH_FROM_REALLOC,
    GLH_FROM_MMAP,
    GLH_FROM_MREMAP,
    GLH_FROM_POOL,   /* glheap_declare; lies inside another block, so is no part of heap totals */
    GLH_FROM_GLOBAL, /* a global that an imported trace names */
    GLH_FROM_STACK,  /* a local that an imported trace names */
};

/* What blocks are tagged with: a stack, a name, or both. Owners with one name are one object. */
struct glh_owner {
    uint32_t id;
    uint32_t stack;
    uint32_t name; /* string */
    uint32_t origin;
};

/* Exact counts, updated in place. An owner can have several (one a thread), to be added modulo
 * 2^64: a thread may free more than it allocated. A forked child counts only its own blocks. */
struct glh_owner_counters {
    uint32_t owner;
    /* At the heap's peak they held bytes_at_peak if this equals the header's peak_epoch, and
     * what they hold now otherwise. So a new peak costs one store, however many owners there are.
     */
    uint32_t peak_epoch;
    uint64_t allocations, bytes;
    uint64_t frees, freed_bytes;
    uint64_t bytes_at_peak;
    uint64_t most_bytes; /* the most they held; the owner's own peak if it has no others */
    uint64_t largest_block;
};

/* For memory that is no file. Its inode is then a random number, or the segment's ID. */
#define GLH_DEVICE_ANONYMOUS UINT64_MAX
#define GLH_DEVICE_SYSTEM_V (UINT64_MAX - 1)

/* A mapping that other processes may have too. On one host and at one time, the device, inode and
 * offset say which memory it is. One that is cut or renamed ends, and new records follow. */
struct glh_shared_mapping {
    uint32_t id;
    uint32_t owner;
    uint64_t start, bytes;
    uint64_t device, inode, offset;
    uint64_t from_ns, to_ns; /* the end is 0 until it is unmapped */
};

/* Written with a thread's first sample. */
struct glh_thread {
    uint32_t tid;
    uint32_t reserved;
    char name[16];
};

enum glh_source {
    GLH_SOURCE_AUTO, /* a setting, never a sample's source */
    GLH_SOURCE_TIMER,
    GLH_SOURCE_PEBS,
    GLH_SOURCE_IBS,
    GLH_SOURCE_FAULTS,
    GLH_SOURCE_SIM,
    GLH_SOURCE_COUNT
};

/* What a sample's address lay in, and so what its owner, block_bytes and offset mean. */
enum glh_target {
    GLH_TARGET_NONE,         /* no address; `recovery` says why */
    GLH_TARGET_BLOCK,        /* an owner; the block's size; from the block's start */
    GLH_TARGET_GLOBAL,       /* a module; 0; the address less the module's bias */
    GLH_TARGET_STACK,        /* a stack whose innermost frame holds the address, or 0; 0; from
                              * that frame's CFA */
    GLH_TARGET_THREAD_LOCAL, /* a module; 0; from the start of the module's TLS block */
    GLH_TARGET_ALLOCATOR,    /* the owner of the block being allocated or freed, or 0 */
    GLH_TARGET_GLHEAP,       /* our own cost */
    GLH_TARGET_UNKNOWN,      /* an address in nothing that we know */
    GLH_TARGET_UNTAGGED,     /* heap memory that was sampled from outside, so with no block */
};

/* How the address was found. */
enum glh_recovery {
    GLH_NO_MEMORY_ACCESS,
    GLH_ADDRESS_EXACT,
    GLH_ADDRESS_RECOMPUTED,  /* from the instructions before the access */
    GLH_ADDRESS_CHASED,      /* the value loaded stands in for the address it overwrote */
    GLH_ADDRESS_OBJECT_ONLY, /* somewhere in the right object: the offset means nothing */
    GLH_LOST_AFTER_BRANCH,   /* the previous instruction is unknown */
    GLH_LOST_REGISTERS,      /* the access destroyed its own address */
    GLH_LOST_UNDECODABLE,
    GLH_LOST_NO_ADDRESS, /* the hardware gave none, or one of the kernel's */
    GLH_RECOVERY_COUNT
};

enum glh_access {
    GLH_READ = 1,
    GLH_WRITE = 2, /* also set on a load that the next instructions store back */
    GLH_LOCKED = 4,
    GLH_FAULTED = 8, /* sampled as it resumed from a page fault */
};

/* Where a timed probe found a line that was sampled earlier in the same object. */
enum glh_residency { GLH_NOT_PROBED, GLH_IN_CACHE, GLH_IN_DRAM };

#define GLH_NO_CPU UINT16_MAX

struct glh_sample {
    uint32_t tid;
    uint32_t stack;   /* the instruction's callers */
    uint64_t time_ns; /* wall time since the metadata "start_ns"; in a replay, accesses so far */
    uint64_t period;  /* timer: nanoseconds of user time; others: events */
    uint64_t instruction; /* the first byte of the instruction that made the access */
    uint64_t address;
    uint64_t block_bytes;
    int64_t offset;
    uint64_t data_source; /* pebs, ibs and sim: the kernel's perf_mem_data_src */
    uint32_t latency;     /* pebs, ibs and sim: cycles; timer: the probe's TSC ticks */
    uint32_t owner;
    uint32_t module; /* the instruction's */
    uint32_t phase;  /* string */
    uint16_t cpu;
    uint8_t width; /* bytes, or 0 for unknown */
    uint8_t source;
    uint8_t target;
    uint8_t recovery;
    uint8_t access;
    uint8_t residency;
    uint16_t cpu_node, page_node; /* 1 + the NUMA node; 0 if unknown, or if there is only one */
    uint32_t reserved;
};

/* A snapshot of live bytes: a row for each of the larger owners, then one with owner 0 for the
 * whole heap. A snapshot without that last row is unfinished. Mappings and pools are left out. */
struct glh_heap_row {
    uint32_t snapshot;
    uint32_t owner;
    uint64_t time_ns;
    uint64_t live_bytes;
};

/* A table of counts; tables.h lists them. Readers find columns by name. */
struct glh_table {
    uint32_t id;
    uint32_t name;    /* string */
    uint32_t columns; /* string: names between spaces, the keys first */
    uint32_t key_columns;
};

struct glh_row {
    uint32_t table;
    uint32_t reserved;
    uint64_t cells[];
};

_Static_assert(sizeof(struct glh_header) == 56, "on-disk layout");
_Static_assert(sizeof(struct glh_chunk) == 64, "on-disk layout");
_Static_assert(sizeof(struct glh_metadata_entry) == 16, "on-disk layout");
_Static_assert(sizeof(struct glh_module) == 96, "on-disk layout");
_Static_assert(sizeof(struct glh_frame) == 24, "on-disk layout");
_Static_assert(sizeof(struct glh_owner) == 16, "on-disk layout");
_Static_assert(sizeof(struct glh_owner_counters) == 64, "on-disk layout");
_Static_assert(sizeof(struct glh_shared_mapping) == 64, "on-disk layout");
_Static_assert(sizeof(struct glh_thread) == 24, "on-disk layout");
_Static_assert(sizeof(struct glh_sample) == 96, "on-disk layout");
_Static_assert(sizeof(struct glh_heap_row) == 24, "on-disk layout");
_Static_assert(sizeof(struct glh_table) == 16, "on-disk layout");
