/* A function's steps, and the functions that they call. */
#pragma once
#include "report/symbols/binary/machine.h"

/* struct glh_step, by address; empty if the binary's processor is unknown. */
GArray *glh_steps_of(glh_binary *binary, const struct glh_function_code *code);

/* The symbol of the function that a step calls or jumps to, or "". Interned, with no version. */
const char *glh_callee_symbol(glh_binary *binary, const struct glh_step *step);

/* False for a call to abort, or to a short function that ends in one. */
bool glh_call_returns(glh_binary *binary, const struct glh_step *step);
