/* The state of the simulated process. Valgrind runs one thread at a time, so nothing is locked. */
#pragma once
#include "sim/count/simulator.h"
#include "sim/tool/host/core.h"

enum { GLH_MAX_TOGGLES = 16 };

/* A running call of a function that --toggle-collect chose. */
struct glh_toggle {
    uint64_t function, stack_pointer;
};

struct glh_guest_thread {
    uint32_t number;           /* Valgrind's, which it reuses */
    uint32_t tid;              /* the kernel's; 0 until the thread has run */
    uint32_t listed_tid;       /* in the tables */
    uint32_t own_work;         /* how deep it is in GLH_REQUEST_OWN_WORK */
    struct glh_thread *record; /* in the recording, once it is there */
    uint64_t stack_start, pointer;
    struct glh_call_stack *calls; /* with --calls or a trace */
    bool is_toggled;              /* from how collection was at the start */
    uint32_t toggle_count;
    struct glh_toggle toggles[GLH_MAX_TOGGLES];
};

enum glh_stage {
    GLH_LOADING,      /* not counted: see loading.h */
    GLH_LOADING_COPY, /* in the copy */
    GLH_LOADED,       /* counted, though there is no recording yet */
    GLH_LIBRARY_RAN,  /* counted once there is one */
};

struct glh_run {
    struct glh_simulator simulator;
    bool counts_calls, predicts_branches, is_traced;
    bool skips_at_start; /* --collect-atstart=no */
    bool is_paused;
    enum glh_stage stage;
    uint32_t phase;
    uint32_t depth;
    uint64_t origin_ns;
    struct glh_guest_thread *threads; /* by number */
    struct glh_guest_thread *thread;  /* the one that runs */
};

extern struct glh_run glh_run;

/* NULL until the library has opened this process's recording. */
static inline struct glh_writer *glh_run_writer(void)
{
    return glh_run.simulator.sink.writer;
}

/* Whether the caches see what runs now. */
static inline bool glh_run_is_active(void)
{
    return (glh_run_writer() || glh_run.stage == GLH_LOADED) && !glh_run.is_paused &&
           !glh_run.thread->own_work;
}

static inline bool glh_run_is_counting(void)
{
    return glh_run_is_active() && glh_run.thread->is_toggled == glh_run.skips_at_start;
}

/* Whether every instruction is an event, and not only every access. */
static inline bool glh_run_follows_code(void)
{
    return glh_run.counts_calls || glh_run.is_traced;
}
