/* Samples a running process and its descendants from outside, through perf_event. They are never
 * stopped and run no code of ours, so they go on as they were however we end. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "format/settings.h"

typedef struct glh_attachment glh_attachment;

struct glh_attach_request {
    pid_t pid;
    bool on_exec; /* it is our own child, which is about to exec the program */
    struct glh_settings settings;
    uint64_t run_id;
    /* Gets each process's recording as that ends. Descendants that took no sample have none. */
    void (*save)(void *context, pid_t pid, bool is_first, GBytes *recording);
    void *context;
};

/* Fails, with the cause and the remedy, if the process cannot be sampled. */
glh_attachment *glh_attach(const struct glh_attach_request *request, GError **error);

/* Takes the samples that are waiting. Returns how many nanoseconds may pass before the next call,
 * or 0 once every process has ended. */
uint64_t glh_attachment_step(glh_attachment *attachment);

/* Saves the remaining recordings, and frees the attachment. The binaries stay open until we exit,
 * as they may have been deleted or be in a container. */
void glh_attachment_finish(glh_attachment *attachment);
