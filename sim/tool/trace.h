/* The tool's end of format/trace_events.h. Unless the run is traced, these do nothing. */
#pragma once
#include "sim/tool/sites.h"

void glh_trace_open(const char *fifo);
void glh_trace_flush(void);
void glh_trace_end(void);

void glh_trace_access(const struct glh_site *site, uint64_t address);
void glh_trace_module(uint32_t number, uint64_t bias, const char *path);
void glh_trace_add(struct glh_guest_range block, enum glh_layer layer, enum glh_origin origin,
                   const char *name);
void glh_trace_remove(uint64_t start, uint64_t bytes, enum glh_layer layer);
void glh_trace_thread(ThreadId parent, ThreadId child);
void glh_trace_entry(glh_instruction_id function);
void glh_trace_mark(const char *text);

void glh_trace_before_fork(void);
void glh_trace_in_child(void);
