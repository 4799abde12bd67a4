/* How a thread came to the instruction at which it was interrupted.
 *
 * An interrupt lets the oldest instruction finish. So the one that kept the thread waiting is the
 * one that ran last, and not the one that the saved registers point to. */
#pragma once
#include "sampler/code.h"

enum { GLH_PATH_STEPS = 14 };

struct glh_path {
    struct glh_code code;
    /* Instructions as they ran, the latest first. Those before the one that stalled are only looked
     * for if it overwrote its own address. */
    uint64_t steps[GLH_PATH_STEPS];
    uint8_t count;    /* 0 if it is not known which instruction stalled */
    uint8_t stalled;  /* its place among the steps; those after it merely retired with it */
    bool accesses;    /* it has a memory operand */
    bool stored_back; /* one of the next instructions writes to what it read */
    bool from_caller; /* before the last step, a call or a return handed the registers over */
};

/* `flags_matter` tells whether other flags could have given another path. */
struct glh_path glh_path_to(uint64_t interrupted, uint64_t flags, bool *flags_matter);

/* The path of an instruction that is known to be the one, and has yet to change any register. */
struct glh_path glh_path_at(uint64_t instruction);

/* glh_path_to, remembered. Takes no lock, so any number of signal handlers may be in it. */
struct glh_path glh_cached_path_to(uint64_t interrupted, uint64_t flags);
void glh_forget_paths(void);
