/* What the library keeps for the whole process. */
#pragma once
#include "format/requests.h"
#include "format/settings.h"
#include "preload/core/blocks.h"

enum glh_state { GLH_UNSTARTED, GLH_STARTING, GLH_RUNNING, GLH_STOPPED };

/* Reasons to leave the fast path when a block comes or goes. */
enum glh_extra { GLH_SIMULATED = 1, GLH_HAS_POOLS = 2, GLH_WIPES_BLOCKS = 4 };

extern GLH_PRIVATE struct glh_process {
    uint32_t state;
    uint32_t extras;
    /* Counts forks. Tables are inherited, but a child has its own file: each record notes the
     * generation that last wrote it. */
    uint32_t generation;
    int pid;
    uint64_t cache_epoch; /* see heap/stack_cache.h */
    struct glh_settings settings;
    struct glh_blocks heap;
    struct glh_ranges mappings, pools;
    bool is_light;
    bool is_buffered;       /* see drain.h */
    bool has_own_malloc;    /* the program, or a library ahead of us, hides ours */
    bool has_filter;        /* the program has installed a seccomp filter */
    bool confined;          /* a seccomp filter forbids our system calls */
    bool files_forbidden;   /* one forbids those that make a file */
    bool locking_forbidden; /* or those that keep our memory out of mlockall */
} glh_process;

enum glh_fast_mode {
    GLH_FAST_EXACT = 1,
    GLH_FAST_LIGHT = 2,
    GLH_FAST_CAREFUL = 4, /* either of those with rings, --min-block or another allocator */
};

/* A page that the kernel wipes in any child, since clone runs no fork handlers. */
extern GLH_PRIVATE struct glh_liveness {
    _Alignas(GLH_LARGEST_PAGE) bool recording;
    bool own_process;
    /* All that the fast paths test, in one load: cache_epoch plus a glh_fast_mode, or 0. */
    uint64_t fast_mode;
} glh_liveness;

/* After any change to `recording`, `extras` or `cache_epoch`. */
void glh_choose_fast_path(void);

void glh_set_extra(enum glh_extra extra, bool is_on);

/* The innermost block that holds an address, and its layer. */
struct glh_live_block glh_block_at(uintptr_t address, enum glh_layer *layer);

static inline void glh_tell_simulator(enum glh_request request, uintptr_t a, uintptr_t b,
                                      uintptr_t c, uintptr_t d, uintptr_t e)
{
    if (glh_process.extras & GLH_SIMULATED)
        glh_client_request((const uintptr_t[]){request, a, b, c, d, e});
}

/* Brackets work that calls other modules' code, which the simulator must not count. */
static inline void glh_own_work(bool begins)
{
    glh_tell_simulator(GLH_REQUEST_OWN_WORK, begins, 0, 0, 0, 0);
}
