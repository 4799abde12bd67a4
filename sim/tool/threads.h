/* The program's threads, with their stacks and thread-local data. */
#pragma once
#include "sim/tool/modules.h"

void glh_threads_init(void);

/* Makes this thread glh_run.thread. */
void glh_thread_run(ThreadId number);
void glh_thread_exit(ThreadId number);

/* In a forked child: leaves only the thread that forked. */
void glh_threads_keep_only(ThreadId number);

/* Notes where each thread keeps a module's thread-locals. */
void glh_threads_add_tls(struct glh_guest_module *module, uint64_t offset, uint64_t bytes);

/* Writes the running thread to the recording, once. */
void glh_thread_write_name(void);

/* Writes them all, with the names that they have now. */
void glh_threads_write_names(void);
