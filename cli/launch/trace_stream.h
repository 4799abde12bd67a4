/* Reads the events of a run's processes from their FIFO, and writes a trace for each. */
#pragma once
#include <stdint.h>

#include "cli/launch/trace_file.h"

struct glh_trace_stream {
    int descriptor; /* closed when the reading ends */
    uint32_t first_pid;
    const char *path;     /* of the first process's trace; the others lie beside it */
    glh_trace_file *file; /* that trace, which is taken over */
    const char *function; /* or NULL for all */
    bool names_members;

    /* The results. */
    uint64_t accesses;
    unsigned processes;
    GError *error;
};

/* A GThreadFunc. Returns when no process has the FIFO open, or a trace cannot be written. */
void *glh_trace_stream_read(void *stream);
