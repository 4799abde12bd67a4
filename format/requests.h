/* What the library tells the simulator, as Valgrind client requests. The library writes the
 * recording as in any run; the tool adds its samples and tables through the same writer. */
#pragma once

/* The tool numbers its own frames and modules from here, clear of the library's. */
#define GLH_FIRST_TOOL_ID 0x80000000U

enum glh_request {
    /* (struct glh_writer *, the CLOCK_MONOTONIC nanoseconds at which time_ns is 0, stack depth).
     * Returns 1 from our tool. Sent at start-up, and again by a forked child with its new file. */
    GLH_REQUEST_ATTACH = ('G' << 24) | ('H' << 16),
    /* (const struct glh_module *, the offset of its TLS block below the thread pointer or 0, that
     * block's size). Sent at least for each module that is loaded at start-up. */
    GLH_REQUEST_MODULE,
    /* (start, bytes, owner, enum glh_layer | enum glh_origin << 8, its name as text or NULL).
     * Replaces the block of that layer that starts there, and any part of a mapping it covers. */
    GLH_REQUEST_BLOCK_ADD,
    GLH_REQUEST_BLOCK_REMOVE, /* (start, bytes, enum glh_layer); may be a part of a mapping */
    /* (1 or 0): this thread enters or leaves library work that calls other modules' code. */
    GLH_REQUEST_OWN_WORK,
    GLH_REQUEST_PAUSE, /* (1 or 0), for the whole process */
    GLH_REQUEST_PHASE, /* (string id, the name as text) */
};

/* Where ranges nest, the lowest layer wins. */
enum glh_layer { GLH_LAYER_POOL, GLH_LAYER_HEAP, GLH_LAYER_MAPPING, GLH_LAYER_COUNT };
