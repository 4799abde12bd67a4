/* The state of the simulated process. Valgrind runs one thread at a time, so nothing is locked. */
#pragma once
#include "sim/count/simulator.h"
#include "sim/tool/host/core.h"

struct glh_guest_thread {
    uint32_t number;     /* Valgrind's, which it reuses */
    uint32_t tid;        /* the kernel's; 0 until the thread has run */
    uint32_t listed_tid; /* in the tables */
    uint32_t own_work;   /* how deep it is in GLH_REQUEST_OWN_WORK */
    bool is_written;     /* to the recording */
    uint64_t stack_start, pointer;
    struct glh_call_stack *calls; /* with --calls or a trace */
};

/* Before there is a recording, only the loading of libraries is counted. What comes earlier reads
 * the environment, and what comes later is our library's own start. */
enum glh_stage { GLH_BEFORE_LOADING, GLH_LOADING, GLH_AFTER_LOADING };

struct glh_run {
    struct glh_simulator simulator;
    bool counts_calls, is_traced;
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

static inline bool glh_run_is_counting(void)
{
    return (glh_run_writer() || glh_run.stage == GLH_LOADING) && !glh_run.is_paused &&
           !glh_run.thread->own_work;
}

/* Whether every instruction is an event, and not only every access. */
static inline bool glh_run_follows_code(void)
{
    return glh_run.counts_calls || glh_run.is_traced;
}
