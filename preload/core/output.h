/* This process's recording. It starts in anonymous memory and moves to a file when it is kept. */
#pragma once
#include "format/writer.h"
#include "preload/core/family.h"

/* The metadata that changes while the process runs. */
enum glh_figure {
    GLH_WALL_NS,
    GLH_USER_NS,
    GLH_SYSTEM_NS,
    GLH_PAGE_FAULTS,
    GLH_PAUSED_PERIOD,
    GLH_PEAK_BYTES,
    GLH_PEAK_NS,
    GLH_OWN_BYTES,
    GLH_TURNED_AWAY,
    GLH_HUGE_PAGE_CALLS,
    GLH_LOST_SAMPLES,
    GLH_LOST_THROTTLED,
    GLH_LOST_BLOCKS,
    GLH_LOST_STACKS,
    GLH_LOST_MAPPINGS,
    GLH_LOST_MODULES,
    GLH_LOST_THREADS,
    GLH_LOST_NAMES,
    GLH_MISUSE_NAME,
    GLH_MISUSE_BLOCK,
    GLH_MISUSE_RELEASE,
    GLH_MISUSE_OVERLAP,
    GLH_END,
    GLH_LOST_PROCESSES, /* one for each enum glh_loss */
    GLH_FIGURE_COUNT = GLH_LOST_PROCESSES + GLH_LOSS_COUNT
};

extern GLH_PRIVATE struct glh_output {
    struct glh_writer writer;
    struct glh_metadata_entry *figures[GLH_FIGURE_COUNT];
    uint64_t bytes;
    uint64_t start_ns;     /* on CLOCK_MONOTONIC */
    uint64_t run_start_ns; /* the same, before any fork */
    uint64_t mapped_bytes; /* by the program, in all */
    uint64_t samples;      /* counted until it has a file, and then only from 0 to 1 */
    bool is_wanted;        /* though it may have no sample */
    bool is_lost;          /* it could not get its file, and was counted */
} glh_output;

/* Begins a new recording, in a forked child in the place of its parent's. */
bool glh_output_begin(void);

/* Gives the recording its file, unless it has one. Call it while the process has one thread, and
 * before it gives up a right. Returns 0, or minus the error number. */
long glh_output_keep(void);

/* False while the run is so full that a file takes more samples than this process has. */
bool glh_output_has_earned_file(void);

/* Gives back the address space that the recording should not take under this limit. */
void glh_output_fit(uint64_t address_space);

/* A process with lazy output gets a file once its heap or its mappings come to this. */
enum { GLH_NOTABLE_BYTES = 1 << 20 };

/* The process has something to report, so it gets a file even if its output is lazy. */
void glh_output_want(void);

/* Removes the file of a process with lazy output that has nothing to report. True if it did. */
bool glh_output_drop_if_idle(void);

/* The process ends: if its output is lazy, the file is dropped or cut down to size. */
void glh_output_end(bool may_drop);

/* Around an exec. `was_dropped` is for one that failed, and says that the file must come back. */
void glh_output_before_exec(void);
void glh_output_after_exec(bool was_dropped);

/* Stores the count of relatives that could not be recorded, if this process should. */
void glh_output_note_losses(void);

/* If the address is in the recording, puts plain memory in the place of the file. */
bool glh_output_detach(uintptr_t address);

void glh_output_metadata(const char *key, const char *text, uint64_t number);

/* Stores the source in use and why, if that has changed. */
void glh_output_note_source(void);

/* Stores the CPU and wall time so far. */
void glh_output_note_times(void);

/* Since the recording began. */
uint64_t glh_now_ns(void);

static inline void glh_count(enum glh_figure figure, uint64_t amount)
{
    GLH_ADD(glh_output.figures[figure]->number, amount);
}

static inline void glh_set_figure(enum glh_figure figure, uint64_t value)
{
    GLH_STORE(glh_output.figures[figure]->number, value);
}
