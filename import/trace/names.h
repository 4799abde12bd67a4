/* A Gleipnir trace's functions, variables, blocks and marks, as records of a recording. */
#pragma once
#include <glib.h>

#include "import/trace/parse.h"
#include "sim/count/rows.h"

typedef struct glh_trace_names glh_trace_names;

glh_trace_names *glh_trace_names_new(struct glh_row_sink *sink);
void glh_trace_names_free(glh_trace_names *names);

/* What stands for the access's instruction. */
glh_instruction_id glh_trace_function(glh_trace_names *names, const struct glh_trace_entry *access);
glh_object_id glh_trace_subject(glh_trace_names *names, const struct glh_trace_entry *access);

/* Names an instruction of a trace that has no functions. Call it once for each. */
void glh_trace_label(glh_trace_names *names, glh_instruction_id place, const char *text);

/* The id of a string with this text. */
uint32_t glh_trace_string(glh_trace_names *names, struct glh_word text);

void glh_trace_allocate(glh_trace_names *names, const struct glh_trace_entry *allocation,
                        uint64_t time);
void glh_trace_release(glh_trace_names *names, uint64_t start);

/* 0 if no live block starts there. */
uint64_t glh_trace_block_bytes(const glh_trace_names *names, uint64_t start);
