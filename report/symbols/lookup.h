/* Questions about a binary for one who has another tool's addresses, and no recording. */
#pragma once
#include "report/symbols/binary/intervals.h"
#include "report/symbols/symbols.h"

/* The struct glh_interval of each symbol with this name, mangled or as c++filt gives it. Borrowed;
 * NULL if there is none. */
GArray *glh_binary_find_symbol(glh_binary *binary, const char *name);

/* Where the direct call, unconditional jump or, if `with_loops`, backward branch at an address
 * leads; 0 for any other instruction. */
uint64_t glh_binary_jump_target(glh_binary *binary, uint64_t address, bool with_loops,
                                bool *is_call);

/* A byte of a local, by its offset from the frame's CFA. */
struct glh_local_access {
    const struct glh_variable *variable; /* NULL if it is not known */
    int64_t offset;
};

/* The local that the instruction at an address names directly. */
struct glh_local_access glh_binary_local_operand(glh_binary *binary, uint64_t address);

/* The local from which alone the instruction's statement computes, up to that instruction.
 * `address` may lie anywhere in it. */
struct glh_local_access glh_binary_only_input(glh_binary *binary, uint64_t address);
