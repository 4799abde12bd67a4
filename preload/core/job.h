/* The process's place in a cluster's job, from the variables that launchers and schedulers set. */
#pragma once
#include "preload/core/base.h"

enum { GLH_NO_RANK = -1 };

struct glh_job {
    int64_t rank;
    uint64_t size;             /* or 0 */
    const char *rank_variable; /* or NULL */
    char id[128];              /* empty if unknown */
    char array_task[80];       /* as GLH_META_ARRAY_TASK; empty outside a Slurm array */
    uint64_t task;
    size_t array_bytes; /* of the start of `array_task`, which all tasks of the array share */
};

/* `variable` is as getenv. */
void glh_job_read(struct glh_job *job, const char *(*variable)(const char *name));

/* Whether the recording that is open at `file` is that of another task of the job's array. */
bool glh_job_is_other_task(const struct glh_job *job, long file);
