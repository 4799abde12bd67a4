/* How a block gets from a callee to its caller, and through frames that are not the user's. */
#pragma once
#include "report/symbols/naming/lookup.h"
#include "report/symbols/naming/uses.h"

struct glh_carrier {
    bool is_result;       /* the result points to it, or to an object that holds it */
    bool is_parameter;    /* an argument points to an object that holds it */
    bool is_library;      /* that object is a container of a library's */
    bool has_owner;       /* the user's code has put it in an object, which is what is carried */
    uint8_t result;       /* the number of the result's register */
    int8_t argument;      /* the number of that argument's register, or -1 */
    int8_t position;      /* as in glh_parameter_position */
    struct glh_goal goal; /* the object's type */
};

bool glh_carriers_equal(const struct glh_carrier *a, const struct glh_carrier *b);

/* What the machine code says of one call. */
struct glh_frame_reader {
    const struct glh_call_site *call;
    struct glh_carrier in;
    struct glh_function *function; /* NULL if its code cannot be read; `node` is then 0 */
    uint32_t node;
    glh_uses *uses; /* of the pointer that the call gives, if it gives one; or NULL */
};

/* Allocators such as posix_memalign override `in`. */
void glh_frame_reader_init(struct glh_frame_reader *reader, const struct glh_call_site *call,
                           const struct glh_carrier *in);
void glh_frame_reader_clear(struct glh_frame_reader *reader);

/* The value of the carrying argument, or NULL. */
const struct glh_sum *glh_carried_argument(const struct glh_frame_reader *reader);

/* The argument of the function that points to where it stores the result, or -1. */
int glh_stored_through_argument(const struct glh_frame_reader *reader);

/* What a function of a library, or one with no DWARF, hands on to its caller. */
struct glh_carrier glh_carry_through(const struct glh_frame_reader *reader);

/* Where the elements start in what the call returns, if an allocator is at the call. */
int64_t glh_allocator_offset(const struct glh_frame_reader *reader);
