/* What the tool streams to `glheap trace`, which names the addresses and writes the text. All the
 * processes of a run share one FIFO, so events travel in packets that a pipe never interleaves.
 * Both ends come from one build; this is no file format. */
#pragma once
#include <stdint.h>

enum { GLH_PACKET_BYTES = 4096 };

struct glh_packet {
    uint32_t pid;
    uint32_t bytes; /* of the events that follow */
};

/* A place is a module's number times 2^48 plus an address. */
enum glh_trace_kind {
    /* `size` bytes at `address`, by the instruction at `place`. `base` is the start of its block or
     * its module's TLS, or its frame's CFA; `holder` is that module, or the place of that frame. */
    GLH_TRACE_ACCESS,
    GLH_TRACE_START,  /* an image starts; or, with `holder`, the child of that pid's fork `base` */
    GLH_TRACE_FORK,   /* this process is about to make its fork number `base` */
    GLH_TRACE_END,    /* `place` counts the instructions, here and in START, FORK and MARK */
    GLH_TRACE_MODULE, /* number `holder` has the bias `base`; its path follows */
    /* Owner `holder` has the name that follows, or else the call stack, as places from the
     * innermost; `access` is 1 for a name, and `target` is its blocks' enum glh_layer. */
    GLH_TRACE_OWNER,
    /* A block of `base` bytes at `address` for owner `holder`; `target` is an enum glh_layer and
     * `access` an enum glh_origin. */
    GLH_TRACE_ADD,
    GLH_TRACE_REMOVE,
    GLH_TRACE_THREAD, /* `thread` creates thread `holder` */
    GLH_TRACE_ENTRY,  /* a call has reached the function at `place` */
    GLH_TRACE_MARK,   /* a phase starts; its name follows */
};

struct glh_trace_event {
    uint8_t kind;
    uint8_t access; /* enum glh_access */
    uint8_t target; /* enum glh_target */
    uint8_t size;
    uint16_t thread;
    uint16_t extra_bytes; /* that follow: a multiple of 8, with any text's terminator */
    uint64_t place, address, base, holder;
};
