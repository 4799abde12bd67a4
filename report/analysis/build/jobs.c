#include "report/analysis/build/jobs.h"

#include <inttypes.h>

#include "report/analysis/build/builder.h"
#include "report/analysis/build/gaps.h"
#include "util/error.h"

enum { MOST_RANGES_NAMED = 12 };

static char *describe_job(const struct glh_process *process)
{
    g_autofree char *size = g_strdup_printf(" of %" PRIu64 " ranks", process->job_size);
    return g_strconcat(process->job ? "job " : "a job", process->job ?: "",
                       process->job_size ? size : "", NULL);
}

static bool is_same_job(const struct glh_process *one, const struct glh_process *other)
{
    return one->job == other->job &&
           (!one->job_size || !other->job_size || one->job_size == other->job_size);
}

/* The process that tells each run's job. A launcher such as mpirun has its batch script's rank. */
static GPtrArray *one_rank_of_each_run(const glh_profile *profile)
{
    g_autoptr(glh_index) runs = glh_index_new(sizeof(struct glh_process *));
    GLH_EACH (struct glh_process, process, profile->processes) {
        if (process->rank < 0)
            continue;
        struct glh_process **best = glh_index_get(runs, GLH_KEY(process->run_id));
        if (!*best || process->job_size > (*best)->job_size)
            *best = process;
    }
    GPtrArray *ranks = g_ptr_array_new();
    GLH_EACH_POINTER (struct glh_process *, best, runs->records)
        g_ptr_array_add(ranks, *best);
    return ranks;
}

bool glh_jobs_check(const glh_profile *profile, GError **error)
{
    g_autoptr(GPtrArray) ranks = one_rank_of_each_run(profile);
    /* Serial jobs are all rank 0, and add up as any repeated runs do. */
    const struct glh_process *parallel = NULL;
    GLH_EACH_POINTER (const struct glh_process, process, ranks)
        if ((process->rank > 0 || process->job_size > 1) && !(parallel && parallel->job_size))
            parallel = process;
    GLH_EACH_POINTER (const struct glh_process, process, ranks) {
        if (!parallel || is_same_job(parallel, process))
            continue;
        g_autofree char *one = describe_job(parallel), *other = describe_job(process);
        return glh_fail(error,
                        "%s and %s are ranks of different jobs (%s, and %s) and are not added "
                        "together; name one job's files, or none for the newest job",
                        parallel->path, process->path, one, other);
    }
    return true;
}

static int compare_ranks(const void *left_pointer, const void *right_pointer)
{
    const struct glh_process *left = *(struct glh_process *const *)left_pointer;
    const struct glh_process *right = *(struct glh_process *const *)right_pointer;
    return g_strcmp0(left->job, right->job) ?: GLH_ORDER(left->rank, right->rank);
}

/* `ranks` are one job's, in order. With no size, the highest rank gives the least it can be. */
static void name_missing_ranks(glh_profile *profile, struct glh_process *const *ranks, size_t count)
{
    uint64_t size = 0, next = 0, missing = 0, ranges = 0;
    for (size_t i = 0; i < count; i++)
        size = MAX(size, ranks[i]->job_size);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i <= count; i++) {
        uint64_t rank = i < count ? (uint64_t)ranks[i]->rank : size;
        if (rank > next && ++ranges <= MOST_RANGES_NAMED) {
            g_string_append_printf(list, "%s%" PRIu64, list->len ? ", " : "", next);
            if (rank > next + 1)
                g_string_append_printf(list, "%s%" PRIu64, rank > next + 2 ? " to " : ", ",
                                       rank - 1);
        }
        missing += rank > next ? rank - next : 0;
        next = MAX(next, rank + 1);
    }
    if (!missing)
        return;
    g_autofree char *job =
        describe_job(&(struct glh_process){.job = ranks[0]->job, .job_size = size});
    glh_gap_add(profile, (struct glh_gap){"missing-ranks", GLH_HIDES_ALL},
                "%s %s%s %s missing from %s; name the files of all ranks to merge them",
                missing > 1 ? "Ranks" : "Rank", list->str,
                ranges > MOST_RANGES_NAMED ? " and more" : "", missing > 1 ? "are" : "is", job);
}

void glh_jobs_find_missing_ranks(glh_profile *profile)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GLH_EACH (struct glh_process, process, profile->processes)
        if (process->rank >= 0)
            g_ptr_array_add(sorted, process);
    g_ptr_array_sort(sorted, compare_ranks);
    struct glh_process *const *ranks = (struct glh_process **)sorted->pdata;
    for (size_t first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && ranks[end]->job == ranks[first]->job)
            end++;
        name_missing_ranks(profile, ranks + first, end - first);
    }
}

void glh_link_execs(glh_profile *profile)
{
    g_autoptr(glh_index) latest = glh_index_new(sizeof(struct glh_process *));
    GLH_EACH (struct glh_process, process, profile->processes) {
        struct glh_process **known =
            glh_index_get(latest, GLH_KEY(process->run_id, process->pid, process->host));
        struct glh_process *earlier = *known, *later = process;
        if (earlier && earlier->start_ns > later->start_ns)
            earlier = process, later = *known;
        *known = later;
        if (!earlier)
            continue;
        earlier->has_successor = true;
        later->signal = later->signal ?: earlier->signal;
        later->exit_status = MAX(later->exit_status, earlier->exit_status);
    }
}
