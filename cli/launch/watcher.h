/* A small process that stands beside the program in our process group. A signal that reaches it too
 * was sent to the whole group, so the program has it already. And if we are killed, it kills the
 * program, which is what the sender meant. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

struct glh_watcher {
    pid_t pid; /* 0 if it could not be started */
    int socket;
};

struct glh_watcher glh_watcher_start(pid_t program);

/* Whether it has been sent this signal, which it then forgets. */
bool glh_watcher_has_signal(struct glh_watcher watcher, int number);

void glh_watcher_stop(struct glh_watcher watcher);
