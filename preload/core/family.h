/* Counts the processes that run but cannot be recorded. One that has no file leaves its count in a
 * page that it shares with its forked relatives, and the next of those with a file stores it. */
#pragma once
#include "preload/core/base.h"

enum glh_loss {
    GLH_LOSS_USER, /* it may not write the output's folder */
    GLH_LOSS_DESCRIPTORS,
    GLH_LOSS_FILE, /* any other error in making its file */
    GLH_LOSS_ENVIRONMENT,
    GLH_LOSS_CONFINED,
    GLH_LOSS_COUNT,
    GLH_NO_LOSS = GLH_LOSS_COUNT
};

bool glh_family_start(void);

/* -1 takes a count back. Safe in a child of vfork. */
void glh_family_count(enum glh_loss cause, int64_t processes);

/* Counts the child in advance, unless the cause is GLH_NO_LOSS. It then does not count itself. */
void glh_family_before_fork(enum glh_loss cause);
void glh_family_after_fork_in_parent(void);
void glh_family_after_fork_in_child(void);

bool glh_family_has_losses(void);

/* Returns what is waiting to be stored, which the caller must then do. It is at least `-stored`. */
int64_t glh_family_collect(enum glh_loss cause, uint64_t stored);

/* From minus an error number. */
enum glh_loss glh_loss_of_error(long error);
