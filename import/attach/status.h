/* What /proc says of another process. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct glh_process_status {
    bool is_kernel_thread;
    bool has_exited; /* all of its threads have, though it may linger as a zombie */
    uint64_t user_ns, system_ns, page_faults;
    uint64_t birth; /* tells it from a later process with its PID */
};

/* False if there is no such process. */
bool glh_status_read(pid_t pid, struct glh_process_status *status);

/* A new array of pid_t; empty if the process is gone. */
GArray *glh_threads_of(pid_t pid);
GArray *glh_children_of(pid_t pid, pid_t tid);

/* The process that a thread belongs to, or 0. */
pid_t glh_process_of_thread(pid_t tid);

/* The new text of /proc/PID/`name`, or NULL. */
char *glh_proc_text(pid_t pid, const char *name);
