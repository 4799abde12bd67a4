/* What registers hold, as sums of unknowns. Equal values and equal unknowns are one pointer. */
#pragma once
#include "report/symbols/flow/graph.h"
#include "util/each.h"

enum { GLH_SUM_TERMS = 8 };

enum glh_unknown_kind {
    GLH_UNKNOWN_ENTRY,   /* a register as the outermost function starts */
    GLH_UNKNOWN_FRAME,   /* the stack pointer, once it is aligned or has grown by a variable */
    GLH_UNKNOWN_LOAD,    /* from the address that is its input */
    GLH_UNKNOWN_RESULT,  /* of a call */
    GLH_UNKNOWN_OTHER,   /* some function of its inputs */
    GLH_UNKNOWN_PRODUCT, /* of two unknowns */
    GLH_UNKNOWN_CHOICE,  /* one of its inputs, as branches join */
    GLH_UNKNOWN_CARRIED, /* round a loop: its first input, and in later iterations one of the others
                          */
    GLH_UNKNOWN_ITERATION, /* counts a loop's iterations from 0 */
};

struct glh_unknown {
    /* These tell it from others. */
    uint32_t kind, tag;
    const struct glh_basic_block
        *block; /* where a result, choice, carried value or iteration arises */
    const struct glh_sum *operands[GLH_STEP_INPUTS];

    uint32_t serial;
    uint32_t node;               /* of a load or a result */
    GPtrArray *inputs;           /* struct glh_sum: its operands, or what it chooses among */
    GPtrArray *conditions;       /* struct glh_sum: what the choice among them depends on */
    const struct glh_sum *value; /* the unknown alone */
};

struct glh_term {
    struct glh_unknown *unknown;
    int64_t times;
};

struct glh_sum {
    int64_t constant;
    size_t count;
    struct glh_term terms[GLH_SUM_TERMS]; /* by serial */
};

#define GLH_EACH_TERM(term, value)                                                                 \
    for (const struct glh_term *(term) = (value)->terms; (term) < (value)->terms + (value)->count; \
         (term)++)

/* Owns values and unknowns. */
typedef struct glh_sums glh_sums;
glh_sums *glh_sums_new(void);
void glh_sums_free(glh_sums *values);

struct glh_unknown *glh_unknown(glh_sums *values, struct glh_unknown identity);

/* Arithmetic wraps. A sum with too many terms becomes an unknown. */
const struct glh_sum *glh_sum_constant(glh_sums *values, int64_t constant);
const struct glh_sum *glh_sum_add(glh_sums *values, const struct glh_sum *value, int64_t times,
                                  const struct glh_sum *addend);
const struct glh_sum *glh_sum_multiply(glh_sums *values, const struct glh_sum *left,
                                       const struct glh_sum *right);

bool glh_sum_is_zero(const struct glh_sum *value);

/* Every struct glh_unknown, by serial. */
const GPtrArray *glh_sums_unknowns(const glh_sums *values);

/* The unknown of a value that is one plus a constant, or NULL. */
struct glh_unknown *glh_sum_base(const struct glh_sum *value);

/* True if `value` is a constant times `unit`, which is not 0. */
bool glh_sum_ratio(const struct glh_sum *value, const struct glh_sum *unit, double *ratio);
