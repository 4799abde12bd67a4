/* An out-of-order core. Instructions enter in order, run once their operands are ready, and retire
 * in order. Each is charged the time for which it is the oldest, which is also what a timer sees.
 */
#pragma once
#include "sim/model/delays.h"

/* A slot holds the time at which a value is ready. Slot 0 is always ready. */
typedef uint16_t glh_slot;
enum { GLH_REGISTER_SLOTS = 256, GLH_SLOTS = 2048 };
enum { GLH_ADDRESS_INPUTS = 2, GLH_DATA_INPUTS = 3 };

enum glh_op_flag {
    GLH_OP_LOADS = 1,
    GLH_OP_STORES = 2,
    GLH_OP_LOCKED = 4,
    GLH_OP_BRANCHES = 8,
    GLH_OP_ON_STACK = 16, /* addressed by the stack pointer */
};

/* An instruction, or one access of an instruction that makes several. */
struct glh_op {
    uint64_t place;
    glh_slot address[GLH_ADDRESS_INPUTS], data[GLH_DATA_INPUTS], result;
    uint8_t flags;
    uint8_t cycles; /* of its arithmetic */
};

struct glh_move {
    glh_slot to, from;
};

/* Straight code from the start of a superblock to one of its exits. */
struct glh_code_path {
    const struct glh_op *ops;
    const struct glh_move *moves; /* to the registers, all at once, at the exit */
    uint16_t op_count, move_count, access_count;
    bool leaves_early; /* by its last op, a conditional branch */
    bool is_indirect;  /* its last op jumps to a computed address, and is no return */
};

enum { GLH_WINDOW_OPS = 256, GLH_WAITING_OPS = 64 };
enum { GLH_BUFFERED_STORES = 64, GLH_FORWARDED_WORDS = 256 };

struct glh_pipeline {
    struct glh_delays delays;
    uint64_t dispatched, retired, committed;
    uint64_t op_count, waiting_count, store_count;
    uint64_t ready[GLH_SLOTS];
    uint64_t window[GLH_WINDOW_OPS];      /* when each recent op retired */
    uint64_t waiting[GLH_WAITING_OPS];    /* when each that waited long left the scheduler */
    uint64_t buffer[GLH_BUFFERED_STORES]; /* when each recent store reached the cache */
    struct {
        uint64_t word, ready;
    } stored[GLH_FORWARDED_WORDS];
};

/* What a path took besides the stalls of its accesses, and the op that took most of that. */
struct glh_other_time {
    uint64_t ticks, place;
};

/* Runs a path and sets the stalls of its accesses. `wrong_guesses` has a bit for each of its
 * branches, from the lowest, that was mispredicted. */
struct glh_other_time glh_pipeline_run(struct glh_pipeline *pipeline,
                                       const struct glh_code_path *path,
                                       struct glh_timed_access *accesses, uint64_t wrong_guesses);
