/* The instructions that a thread ran just before it was interrupted.
 *
 * An interrupt lets the oldest instruction finish. So the one that kept the thread waiting is the
 * one that ran last, and not the one that the saved registers point to. */
#pragma once
#include "sampler/code.h"

enum { GLH_PATH_STEPS = 14 };

/* base + index * scale + constant, for an access that left those registers intact. Caching it
 * spares a sample the decoding, which from cold caches takes ten times as long as the rest. */
struct glh_address_mode {
    bool is_valid;
    uint8_t scale;
    uint16_t base, index; /* registers, or 0 */
    uint64_t constant;
};

struct glh_code_path {
    struct glh_code code;
    /* Instructions as they ran, the latest first. Those before the one that stalled are only looked
     * for if it overwrote its own address. */
    uint64_t steps[GLH_PATH_STEPS];
    uint8_t count;   /* 0 if it is not known which instruction stalled */
    uint8_t stalled; /* its place among the steps; those after it merely retired with it */
    uint8_t access;  /* its enum glh_access bits; 0 if it has no memory operand */
    uint8_t width;
    bool from_caller;    /* the earliest step follows a function's entry or a call's return */
    bool may_be_running; /* the interrupted instruction is one that can be stopped halfway */
    struct glh_address_mode mode;
};

/* `flags_matter` tells whether other flags could have given another path. */
struct glh_code_path glh_path_to(uint64_t interrupted, uint64_t flags, bool *flags_matter);

/* The path of an instruction that is known to be the one, and has yet to change any register. */
struct glh_code_path glh_path_at(uint64_t instruction);

/* The same, remembered. They take no lock, so any number of signal handlers may be in them. */
struct glh_code_path glh_cached_path_at(uint64_t instruction);
struct glh_code_path glh_cached_path_to(uint64_t interrupted, uint64_t flags);
void glh_forget_paths(void);
