#include "preload/core/job.h"

#include <string.h>

#include "arch_syscall.h"
#include "base/text.h"
#include "format/recording.h"
#include "format/settings.h"

typedef const char *lookup(const char *name);

/* The innermost launchers come first: they pass on the rank that an outer one gave their daemon. */
static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                    "PALS_RANKID",          "ALPS_APP_PE", "FLUX_TASK_RANK",
                                    "SLURM_PROCID",         NULL};
static const char *const ids[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                                  "PALS_APID",      "ALPS_APP_ID",
                                  "FLUX_JOB_ID",    "PMI_JOBID",
                                  "SLURM_JOB_ID",   NULL};
static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", NULL};

static bool read_number(lookup *variable, const char *name, uint64_t *number)
{
    const char *text = variable(name);
    uint64_t value;
    if (!text || !glh_value_parse(GLH_VALUE_COUNT, text, &value) || value > INT32_MAX)
        return false;
    *number = value;
    return true;
}

/* Returns the name of the first that holds a number, or NULL. */
static const char *read_first(lookup *variable, const char *const *names, uint64_t *number)
{
    while (*names && !read_number(variable, *names, number))
        names++;
    return *names;
}

/* A batch script is rank 0 of no step, though it is told how many tasks its steps may have. */
static void read_slurm_step(struct glh_job *job, lookup *variable, struct glh_text *id)
{
    uint64_t own_rank, step;
    if (!read_number(variable, "SLURM_PROCID", &own_rank) || own_rank != (uint64_t)job->rank)
        return;
    bool is_step = read_number(variable, "SLURM_STEP_ID", &step);
    if (!job->size && !read_number(variable, "SLURM_STEP_NUM_TASKS", &job->size) &&
        (is_step || own_rank > 0))
        read_number(variable, "SLURM_NTASKS", &job->size);
    if (is_step && strcmp(job->rank_variable, "SLURM_PROCID") == 0) {
        glh_text_add(id, ".");
        glh_text_add_number(id, step);
    }
}

static void read_slurm_array(struct glh_job *job, lookup *variable)
{
    if (!read_number(variable, "SLURM_ARRAY_TASK_ID", &job->task))
        return;
    struct glh_text text = GLH_TEXT(job->array_task);
    glh_text_add(&text, "slurm array ");
    glh_text_add_part(&text, variable("SLURM_ARRAY_JOB_ID") ?: "", 32);
    glh_text_add(&text, " task ");
    job->array_bytes = text.length;
    glh_text_add_number(&text, job->task);
    glh_text_add(&text, ".");
}

void glh_job_read(struct glh_job *job, lookup *variable)
{
    uint64_t rank;
    read_slurm_array(job, variable);
    job->rank_variable = read_first(variable, ranks, &rank);
    job->rank = job->rank_variable ? (int64_t)rank : GLH_NO_RANK;
    if (!job->rank_variable)
        return;
    struct glh_text id = GLH_TEXT(job->id);
    for (const char *const *name = ids; *name && !id.length; name++)
        glh_text_add(&id, variable(*name) ?: "");
    read_first(variable, sizes, &job->size);
    read_slurm_step(job, variable, &id);
}

/* The task is among a recording's first strings, packed or not. */
bool glh_job_is_other_task(const struct glh_job *job, long file)
{
    static char start[4 * GLH_SLOT_BYTES];
    long bytes = *job->array_task ? GLH_SYSCALL(__NR_pread64, file, start, sizeof start, 0) : 0;
    size_t length = strlen(job->array_task);
    for (const char *at = start; at + length <= start + (bytes > 0 ? bytes : 0); at++)
        if (strncmp(at, job->array_task, job->array_bytes) == 0)
            return strncmp(at, job->array_task, length) != 0;
    return false;
}
