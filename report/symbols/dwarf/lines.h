/* From a code address to its function, line and inline callers. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

/* The innermost function at an address; never NULL. */
const struct glh_location *glh_binary_code(glh_binary *binary, uint64_t address);

/* The first of `location` and its inline callers that is the user's own; else `location`. */
const struct glh_location *glh_location_of_user(const struct glh_location *location);

struct glh_scope;
struct glh_live;

/* The line that `function` is at, at an address; 0 if the code there is not its own or inlined in
 * it, and UINT32_MAX if the line is unknown. */
uint32_t glh_scope_line(glh_binary *binary, uint64_t address, const struct glh_scope *function);

/* Whether a variable in memory is declared after the line at an address. Until then its slot may
 * hold something else, although DWARF gives it the slot for its whole scope. */
bool glh_is_declared_later(glh_binary *binary, uint64_t address, const struct glh_live *live);
