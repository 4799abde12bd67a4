/* Why an object's threads and pages are on different nodes. */
#include "report/analysis/numa/private.h"
#include "report/analysis/profile/index.h"

enum {
    CACHED_BYTES = 2 << 20,
    UNCACHED_BYTES = 48 << 20,
    LEAST_PROBES = 5,
    INTERLEAVED_CHANGES = 12, /* of node, along the object's addresses */
};

/* A sum for each key, and the key with the largest. */
struct vote {
    glh_index *sums;
    uintptr_t winner;
    double most, all;
};

static struct vote new_vote(void)
{
    return (struct vote){glh_index_new(sizeof(double))};
}

static void clear_vote(struct vote *vote)
{
    glh_index_free(vote->sums);
}

#define VOTE __attribute__((cleanup(clear_vote))) struct vote

static void cast(struct vote *vote, uintptr_t key, double weight)
{
    double *sum = glh_index_get(vote->sums, GLH_KEY(key));
    *sum += weight;
    vote->all += weight;
    if (*sum > vote->most) {
        vote->most = *sum;
        vote->winner = key;
    }
}

/* Without levels, only the object's size and the probes can tell. */
static bool fits_in_cache(const glh_object *object)
{
    uint64_t cached = object->costs.probes_in_cache, all = cached + object->costs.probes_in_dram;
    return object->size < CACHED_BYTES ||
           (object->size < UNCACHED_BYTES && all >= LEAST_PROBES && cached * 10 >= all * 9);
}

/* Where a page lies matters only when its lines come from memory. */
static bool came_from_memory(const glh_object *object, const struct glh_resolved_sample *sample)
{
    if (sample->hitm || sample->level == GLH_LEVEL_L1 || sample->level == GLH_LEVEL_L2 ||
        sample->level == GLH_LEVEL_L3)
        return false;
    return sample->level == GLH_LEVEL_DRAM || sample->level == GLH_LEVEL_REMOTE ||
           !fits_in_cache(object);
}

static void describe_samples(const glh_object *object, struct glh_numa *numa)
{
    VOTE lines = new_vote();
    VOTE homes = new_vote();
    uint64_t writes = 0;
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
        if (glh_has_nodes(sample))
            cast(&homes, sample->page_node - 1, 1);
        if (!glh_is_remote(sample))
            continue;
        cast(&lines, (uintptr_t)sample->access_row->line, sample->cost);
        writes += (sample->access & GLH_WRITE) != 0;
        numa->uncached_cost += came_from_memory(object, sample) ? sample->cost : 0;
    }
    numa->home = (unsigned)homes.winner;
    numa->home_part = homes.most / homes.all;
    numa->remote_line = (const struct glh_location *)lines.winner;
    numa->is_read_mostly = writes * 20 <= numa->remote_samples;
}

static void find_first_line(const glh_profile *profile, const glh_object *object,
                            struct glh_numa *numa)
{
    VOTE lines = new_vote();
    GLH_EACH (const struct glh_first_touch, touch, profile->first_touches)
        if (touch->object == object)
            cast(&lines, (uintptr_t)touch->line, touch->faults);
    numa->first_line_faulted = lines.all > 0;
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
        if (numa->first_line_faulted || glh_is_remote(sample) || !(sample->access & GLH_WRITE))
            break;
        cast(&lines, (uintptr_t)sample->access_row->line, 1);
    }
    numa->first_line = (const struct glh_location *)lines.winner;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct glh_resolved_sample *a = *(void *const *)left, *b = *(void *const *)right;
    return GLH_ORDER(a->process, b->process) ?: GLH_ORDER(a->address, b->address);
}

struct overlap {
    bool is_shared, is_interleaved;
};

/* Leaves out the start, while one thread has the object to itself and fills it. */
static GPtrArray *samples_beside_others(const glh_object *object)
{
    struct users {
        const void *first;
        bool are_several;
    };
    GPtrArray *samples = g_ptr_array_new();
    glh_index *by_process = glh_index_new(sizeof(struct users));
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, object->samples) {
        struct users *users = glh_index_get(by_process, GLH_KEY(sample->process));
        users->first = users->first ?: sample->thread;
        users->are_several |= sample->thread != users->first;
        if (users->are_several && glh_has_nodes(sample))
            g_ptr_array_add(samples, sample);
    }
    glh_index_free(by_process);
    return samples;
}

/* If each part has its own threads, samples that are neighbours by address come from one node. If
 * all use all of it, they come from different nodes as often as any two samples do. */
static struct overlap overlap_of(const glh_profile *profile, const glh_object *object)
{
    g_autoptr(GPtrArray) sorted = samples_beside_others(object);
    if (!sorted->len)
        return (struct overlap){0};
    g_ptr_array_sort(sorted, compare_addresses);
    VOTE users = new_vote();
    double mixed = 0, page_changes = 0, count = sorted->len;
    const struct glh_resolved_sample *last = sorted->pdata[0];
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, sorted) {
        cast(&users, sample->cpu_node, 1);
        if (sample->process == last->process) {
            mixed += sample->thread != last->thread && sample->cpu_node != last->cpu_node;
            page_changes += sample->page_node != last->page_node;
        }
        last = sample;
    }
    double by_chance = 1;
    GLH_EACH_POINTER (const double, samples, users.sums->records)
        by_chance -= *samples / count * *samples / count;
    return (struct overlap){by_chance >= 0.15 && mixed / count >= 0.4 * by_chance,
                            page_changes >= INTERLEAVED_CHANGES * (double)profile->processes->len};
}

/* What shows that a thread has worked on a node. A moment there before it was bound does not. */
struct stay {
    double cost;
    uint64_t samples_of_object;
    bool touched_first;
};

static struct stay *stay_of(glh_index *stays, uint32_t process, uint64_t tid, unsigned node)
{
    return glh_index_get(stays, GLH_KEY(process, tid, node));
}

static glh_index *find_stays(const glh_profile *profile, const glh_object *object)
{
    glh_index *stays = glh_index_new(sizeof(struct stay));
    GLH_EACH (const struct glh_resolved_sample, sample, profile->samples) {
        struct stay *stay =
            stay_of(stays, sample->process, sample->thread->number, sample->cpu_node);
        stay->cost += sample->cost;
        stay->samples_of_object += sample->access_row->object == object;
    }
    GLH_EACH (const struct glh_first_touch, touch, profile->first_touches)
        if (touch->object == object)
            stay_of(stays, touch->process, touch->tid, touch->cpu_node)->touched_first = true;
    return stays;
}

/* Most of the remote cost is of threads that have also worked where those pages are. But if several
 * threads wander about an object that lies on one node, binding alone would not help. */
static bool is_due_to_migration(const glh_profile *profile, const glh_object *object,
                                struct glh_numa *numa)
{
    glh_index *stays = find_stays(profile, object);
    VOTE migrants = new_vote();
    VOTE users = new_vote();
    GLH_EACH_POINTER (const struct glh_resolved_sample, sample, object->samples) {
        cast(&users, (uintptr_t)sample->thread, sample->cost);
        const struct stay *there =
            stay_of(stays, sample->process, sample->thread->number, sample->page_node);
        if (glh_is_remote(sample) && (there->touched_first || there->samples_of_object >= 2 ||
                                      there->cost >= 0.05 * sample->thread->costs.cost))
            cast(&migrants, (uintptr_t)sample->thread, sample->cost);
    }
    glh_index_free(stays);
    numa->migrated_threads = migrants.sums->records->len;
    bool has_one_user = users.most * profile->processes->len >= 0.8 * users.all;
    return migrants.all >= numa->remote_cost / 2 &&
           (has_one_user || !glh_numa_is_concentrated(numa));
}

void glh_numa_explain(const glh_profile *profile, const glh_object *object, struct glh_numa *numa)
{
    describe_samples(object, numa);
    find_first_line(profile, object, numa);
    struct overlap overlap = overlap_of(profile, object);
    if (!overlap.is_shared)
        numa->cause = is_due_to_migration(profile, object, numa) ? GLH_REMOTE_MIGRATION
                                                                 : GLH_REMOTE_FIRST_TOUCH;
    else if (glh_numa_is_concentrated(numa) || (numa->is_read_mostly && !overlap.is_interleaved))
        numa->cause = GLH_REMOTE_SHARED;
}
