/* From a data address to its global, thread-local or local variable. */
#pragma once
#include "report/symbols/binary/symbolizer.h"

/* None of these returns NULL. A local's offset is from the CFA of the frame that is at `code`. */
const struct glh_variable *glh_binary_global(glh_binary *binary, uint64_t address);
const struct glh_variable *glh_binary_thread_local(glh_binary *binary, uint64_t offset);
const struct glh_variable *glh_binary_local(glh_binary *binary, uint64_t code, int64_t offset);

/* The offset in glh_type_element(variable->type) of a sample's offset, or -1. */
int64_t glh_variable_offset(const struct glh_variable *variable, int64_t offset);
