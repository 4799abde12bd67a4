/* Names the code and the variables of a traced process, as words of Gleipnir's format. */
#pragma once
#include "format/trace_events.h"
#include "report/symbols/symbols.h"

typedef struct glh_trace_code glh_trace_code;

/* `only` is a function's name, or NULL for all. */
glh_trace_code *glh_trace_code_new(glh_symbolizer *symbolizer, const char *only);
glh_trace_code *glh_trace_code_copy(const glh_trace_code *code);
void glh_trace_code_free(glh_trace_code *code);
void glh_trace_code_add_module(glh_trace_code *code, uint32_t number, uint64_t bias,
                               const char *path);

/* Foreign text with nothing that could end a word or a line. Interned, as are the next two. */
const char *glh_trace_word(const char *text);

/* "libc::memcpy" or "NONE::main"; NULL for code that is left out. */
const char *glh_trace_function_at(glh_trace_code *code, uint64_t place);

/* "main_c_42". `calls` is places, innermost first, and ends with 0. */
const char *glh_trace_site_name(glh_trace_code *code, const uint64_t *calls);

/* What such blocks are, by their declaration alone. */
const struct glh_allocation *glh_trace_allocation(glh_trace_code *code, const uint64_t *calls);

/* Appends a path that is a single word. */
void glh_trace_append_path(const struct glh_type *type, uint64_t offset, GString *text);

/* Appends " GS grid[3].y" or the like, if the access is to a variable that has a name. */
void glh_trace_append_variable(glh_trace_code *code, const struct glh_trace_event *access,
                               GString *text);
