/* Finds the cache lines that threads and processes contend for; docs/findings.md gives the rule. */
#include <math.h>

#include "report/analysis/build/builder.h"
#include "report/analysis/profile/costs.h"

enum {
    RECENT_NS = 20000000,    /* how old the other thread's sample may be */
    BURST_GAP_NS = 50000000, /* a longer pause ends a thread's burst on a block */
    LEAST_BURST_SAMPLES = 4, /* fewer do not show when a burst starts and ends */
    LEAST_SAMPLES = 10,
    LEAST_HITM_SAMPLES = 4,
    MOST_THREADS_LISTED = 256,
};
static const double least_part = 0.10, least_hitm_part = 0.01;

typedef const struct glh_resolved_sample sample;

/* One thread's work on one block, without a long pause. */
struct burst {
    uint64_t first_ns, last_ns;
    uint32_t samples;
};

/* The newest sample, and the newest from any other thread than its own. */
struct latest {
    sample *newest, *of_another;
};

struct line {
    struct latest accesses, writes;
    uint32_t samples, contended;
};

/* The evidence on one object, from all processes. */
struct contention {
    glh_object *object;
    double samples_needed;
    uint64_t overlapping, on_one_cpu, by_hitm, lone_hitm, of_processes;
    uint64_t among_threads, in_shared_memory; /* samples that were checked */
    uint32_t last_process;                    /* from 1 */
    bool has_two_processes;
    bool has_hot_line;
    bool is_written, has_two_threads; /* that each drew LEAST_SAMPLES in one process */
    uint64_t samples_in_company;      /* taken while another of its threads ran */
};

struct search {
    struct glh_builder *builder;
    sample *samples;
    GArray *bursts, *lines;
    GHashTable *line_numbers; /* lines are too many for an allocation each */
    uint32_t *burst_of;       /* by sample */
    glh_index *object_lines;
    glh_index *thread_samples; /* by object and thread; with no thread, how many drew enough */
    struct latest running;     /* on any object */
    bool is_of_shared_memory;  /* else it is of the rest of one process's */
    bool has_hitm;
    double least_part;
};

const char *glh_sharing_name(enum glh_sharing_kind kind)
{
    return kind == GLH_SHARING_TRUE ? "true" : kind == GLH_SHARING_FALSE ? "false" : "none";
}

void glh_sharing_start(struct glh_builder *builder)
{
    builder->contention = glh_index_new(sizeof(struct contention));
    builder->conflicts = glh_index_new(sizeof(struct glh_conflict));
}

static bool counts(const struct search *search, sample *it)
{
    return it->address && search->is_of_shared_memory == (it->shared_address != 0) &&
           it->recovery != GLH_ADDRESS_CHASED && !(it->access & GLH_FAULTED) &&
           glh_object_is_data(it->access_row->object);
}

static bool writes(sample *it)
{
    return it->access & (GLH_WRITE | GLH_LOCKED);
}

static void find_bursts(struct search *search, size_t count)
{
    g_autoptr(glh_index) current = glh_index_new(sizeof(uint32_t));
    g_array_set_size(search->bursts, 1);
    for (size_t i = 0; i < count; i++) {
        sample *it = &search->samples[i];
        if (!counts(search, it))
            continue;
        uint32_t *number = glh_index_get(current, GLH_KEY(it->thread, it->access_row->object));
        struct burst *burst = &g_array_index(search->bursts, struct burst, *number);
        if (*number == 0 || it->time_ns - burst->last_ns > BURST_GAP_NS) {
            *number = search->bursts->len;
            g_array_set_size(search->bursts, *number + 1);
            burst = &g_array_index(search->bursts, struct burst, *number);
            burst->first_ns = it->time_ns;
        }
        burst->last_ns = it->time_ns;
        burst->samples++;
        search->burst_of[i] = *number;
    }
}

static const struct glh_process *process_of(const struct search *search, sample *it)
{
    return &g_array_index(search->builder->profile->processes, struct glh_process, it->process);
}

/* True if the earlier thread was done before the later one began. */
static bool is_handed_over(const struct search *search, sample *earlier, sample *later)
{
    const struct burst *bursts = (const void *)search->bursts->data;
    const struct burst *giver = &bursts[search->burst_of[earlier - search->samples]];
    const struct burst *taker = &bursts[search->burst_of[later - search->samples]];
    return process_of(search, earlier)->run_start_ns + earlier->thread->last_ns <
               process_of(search, later)->run_start_ns + later->thread->first_ns ||
           (giver->last_ns < taker->first_ns &&
            MIN(giver->samples, taker->samples) >= LEAST_BURST_SAMPLES);
}

static uint64_t width_of(sample *it)
{
    const struct glh_field *field = it->access_row->field;
    return it->width ?: field && field->type && field->type->bytes ? field->type->bytes : 1;
}

static bool overlap(sample *one, sample *other)
{
    return one->address <= other->address ? other->address - one->address < width_of(one)
                                          : one->address - other->address < width_of(other);
}

/* Two objects at one address: it was freed and used again, or they are in two processes. */
static bool is_other_memory(sample *one, sample *other)
{
    return one->access_row->object != other->access_row->object && overlap(one, other);
}

static sample *recent_other(const struct latest *latest, sample *it)
{
    sample *other = latest->newest && latest->newest->thread == it->thread ? latest->of_another
                                                                           : latest->newest;
    return other && it->time_ns - other->time_ns < RECENT_NS ? other : NULL;
}

static sample *rival_in(const struct search *search, const struct latest *latest, sample *it)
{
    sample *rival = recent_other(latest, it);
    return !rival || is_other_memory(rival, it) || is_handed_over(search, rival, it) ? NULL : rival;
}

static void remember(struct latest *latest, sample *it)
{
    if (latest->newest && latest->newest->thread != it->thread)
        latest->of_another = latest->newest;
    latest->newest = it;
}

/* A HITM proves a write by itself, which matters because stores are sampled only on request. */
static sample *rival_of(const struct search *search, const struct line *line, sample *it)
{
    if (search->has_hitm && !it->hitm)
        return NULL;
    sample *writer = rival_in(search, &line->writes, it);
    return writer || !(writes(it) || it->hitm) ? writer : rival_in(search, &line->accesses, it);
}

static void add_side(struct glh_builder *builder, struct glh_contender *side, sample *it)
{
    if (!side->access_row)
        *side = (struct glh_contender){.access_row = it->access_row,
                                       .offset = it->offset,
                                       .byte_in_line = it->address % builder->profile->line_bytes,
                                       .threads = glh_profile_pointers(builder->profile)};
    side->writes |= writes(it);
    if (side->threads->len < MOST_THREADS_LISTED &&
        !g_ptr_array_find(side->threads, it->thread, NULL))
        g_ptr_array_add(side->threads, (void *)it->thread);
}

static void add_conflict(struct glh_builder *builder, sample *it, sample *rival)
{
    int order = GLH_ORDER(it->address, rival->address)
                    ?: GLH_ORDER(it->access_row->code->address, rival->access_row->code->address)
                    ?: GLH_ORDER(it->thread->number, rival->thread->number);
    bool swap = it->access_row->object == rival->access_row->object && order > 0;
    sample *first = swap ? rival : it, *second = swap ? it : rival;
    struct glh_conflict *conflict = glh_index_get(
        builder->conflicts, GLH_KEY(first->access_row, second->access_row, overlap(it, rival)));
    add_side(builder, &conflict->sides[0], first);
    add_side(builder, &conflict->sides[1], second);
    conflict->overlaps = overlap(it, rival);
    conflict->samples++;
}

static void add_contended(struct search *search, struct contention *contention, sample *it,
                          sample *rival)
{
    struct glh_sharing *sharing = &contention->object->sharing;
    bool *line_counted = glh_index_get(
        search->object_lines,
        GLH_KEY(contention->object, it->address / search->builder->profile->line_bytes));
    sharing->cache_lines += !*line_counted;
    *line_counted = true;
    sharing->samples++;
    sharing->cost += it->cost;
    contention->overlapping += overlap(it, rival);
    contention->on_one_cpu += it->cpu != GLH_NO_CPU && it->cpu == rival->cpu;
    contention->by_hitm += it->hitm;
    contention->of_processes += it->process != rival->process;
    add_conflict(search->builder, it, rival);
}

static struct line *line_of(struct search *search, sample *it)
{
    void *key = GSIZE_TO_POINTER(it->address / search->builder->profile->line_bytes);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(search->line_numbers, key));
    if (number == 0) {
        number = g_array_set_size(search->lines, search->lines->len + 1)->len;
        g_hash_table_insert(search->line_numbers, key, GUINT_TO_POINTER(number));
    }
    return &g_array_index(search->lines, struct line, number - 1);
}

static void note_company(struct search *search, struct contention *contention, sample *it)
{
    uint32_t *samples =
        glh_index_get(search->thread_samples, GLH_KEY(contention->object, it->thread));
    if (++*samples == LEAST_SAMPLES) {
        uint32_t *threads = glh_index_get(search->thread_samples, GLH_KEY(contention->object));
        contention->has_two_threads |= ++*threads > 1;
    }
    contention->is_written |= writes(it);
    sample *other = recent_other(&search->running, it);
    contention->samples_in_company +=
        other && !(counts(search, other) && is_handed_over(search, other, it)) &&
        glh_index_find(search->thread_samples, GLH_KEY(contention->object, other->thread));
}

static void note_checked(const struct search *search, struct contention *contention, sample *it)
{
    contention->among_threads += process_of(search, it)->has_threads;
    if (!search->is_of_shared_memory)
        return;
    contention->in_shared_memory++;
    contention->has_two_processes |=
        contention->last_process && contention->last_process != it->process + 1;
    contention->last_process = it->process + 1;
}

static void visit(struct search *search, sample *it)
{
    struct line *line = line_of(search, it);
    struct contention *contention =
        glh_index_get(search->builder->contention, GLH_KEY(it->access_row->object));
    contention->object = (glh_object *)it->access_row->object;
    contention->samples_needed += search->least_part;
    note_checked(search, contention, it);
    note_company(search, contention, it);
    sample *rival = rival_of(search, line, it);
    line->samples++;
    if (rival) {
        add_contended(search, contention, it, rival);
        line->contended++;
    } else if (it->hitm && line->accesses.newest && line->accesses.newest->hitm &&
               !line->accesses.of_another) {
        contention->lone_hitm++;
    }
    remember(&line->accesses, it);
    if (writes(it))
        remember(&line->writes, it);
}

/* One contended line counts even in an object whose other lines draw most of its samples. */
static void mark_hot_lines(const struct search *search)
{
    GLH_EACH (const struct line, line, search->lines) {
        if (line->contended < LEAST_SAMPLES || line->contended < line->samples / 4)
            continue;
        struct contention *contention = glh_index_find(
            search->builder->contention, GLH_KEY(line->accesses.newest->access_row->object));
        contention->has_hot_line = true;
    }
}

/* The chance that a busy thread has a sample within RECENT_NS, which thinning lowers. */
static double chance_of_a_rival(double rate, uint32_t thinning)
{
    return rate > 0 ? MIN(1, ldexp(rate, -(int)thinning) * RECENT_NS / 1e9) : 1;
}

static bool has_any_hitm(const GArray *samples)
{
    for (guint i = 0; i < samples->len; i++)
        if (g_array_index(samples, sample, i).hitm)
            return true;
    return false;
}

static void search_samples(struct glh_builder *builder, const GArray *samples, double chance,
                           bool is_of_shared_memory)
{
    /* A simulation runs one thread at a time, and a page fault says nothing of lines. Some of AMD's
     * CPUs never give a HITM. */
    const struct glh_source_traits *source = glh_source(builder->profile->source);
    bool has_hitm = has_any_hitm(samples) || (source->is_hardware && !source->shows_sharing);
    if (!has_hitm && !source->shows_sharing)
        return;
    g_autoptr(GArray) bursts = g_array_new(false, true, sizeof(struct burst));
    g_autoptr(GArray) lines = g_array_new(false, true, sizeof(struct line));
    g_autoptr(GHashTable) line_numbers = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *burst_of = g_new0(uint32_t, samples->len);
    g_autoptr(glh_index) object_lines = glh_index_new(sizeof(bool));
    g_autoptr(glh_index) thread_samples = glh_index_new(sizeof(uint32_t));
    struct search search = {.builder = builder,
                            .samples = (const void *)samples->data,
                            .bursts = bursts,
                            .lines = lines,
                            .line_numbers = line_numbers,
                            .burst_of = burst_of,
                            .object_lines = object_lines,
                            .thread_samples = thread_samples,
                            .is_of_shared_memory = is_of_shared_memory,
                            .has_hitm = has_hitm,
                            .least_part = (has_hitm ? least_hitm_part : least_part) * chance};
    find_bursts(&search, samples->len);
    GLH_EACH (sample, it, samples) {
        if (counts(&search, it))
            visit(&search, it);
        remember(&search.running, it);
    }
    mark_hot_lines(&search);
}

void glh_sharing_add(struct glh_part *part, const GArray *samples)
{
    struct glh_process *process = part->process;
    for (guint i = 1; i < samples->len; i++)
        process->has_threads |=
            g_array_index(samples, sample, i).thread != g_array_index(samples, sample, 0).thread;
    double rate = (double)glh_recording_number(part->recording, GLH_META_RATE);
    if (process->has_threads || has_any_hitm(samples))
        search_samples(part->builder, samples, chance_of_a_rival(rate, process->thinning), false);
}

static int compare_times(const void *left, const void *right)
{
    return GLH_ORDER(((sample *)left)->time_ns, ((sample *)right)->time_ns);
}

/* The processes are searched as if they were one's threads, on one clock and with one address for
 * each shared byte. Their other samples stay in, to show who ran when. */
void glh_sharing_add_shared(struct glh_builder *builder)
{
    const glh_profile *profile = builder->profile;
    if (!builder->segments->len || profile->window.totals_only)
        return;
    g_autoptr(GArray) samples = g_array_copy(profile->samples);
    uint32_t thinning = 0;
    for (guint i = 0; i < samples->len; i++) {
        struct glh_resolved_sample *it = &g_array_index(samples, struct glh_resolved_sample, i);
        const struct glh_process *process =
            &g_array_index(profile->processes, struct glh_process, it->process);
        it->address = it->shared_address;
        it->time_ns += process->run_start_ns;
        thinning = MAX(thinning, it->address ? process->thinning : 0);
    }
    g_array_sort(samples, compare_times);
    search_samples(builder, samples,
                   chance_of_a_rival((double)profile->rate / builder->sample_stride, thinning),
                   true);
}

static void judge(struct glh_builder *builder, const struct contention *contention)
{
    struct glh_sharing *sharing = &contention->object->sharing;
    uint64_t least = contention->by_hitm ? LEAST_HITM_SAMPLES : LEAST_SAMPLES;
    sharing->checked =
        (contention->among_threads >= LEAST_SAMPLES ? GLH_BETWEEN_THREADS : 0) |
        (contention->has_two_processes && contention->in_shared_memory >= LEAST_SAMPLES
             ? GLH_BETWEEN_PROCESSES
             : 0);
    if (sharing->samples >= least &&
        (contention->has_hot_line || (double)sharing->samples >= contention->samples_needed)) {
        sharing->kind =
            contention->overlapping * 2 > sharing->samples ? GLH_SHARING_TRUE : GLH_SHARING_FALSE;
        sharing->by_hitm = contention->by_hitm > 0;
        sharing->is_of_processes = contention->of_processes * 2 > sharing->samples;
        sharing->on_one_cpu = contention->on_one_cpu * 2 > sharing->samples;
        return;
    }
    *sharing = (struct glh_sharing){.checked = sharing->checked,
                                    .hardly_overlapped = contention->has_two_threads &&
                                                         contention->is_written &&
                                                         (double)contention->samples_in_company <
                                                             2 * contention->samples_needed,
                                    .conflicts = builder->empty};
    if (contention->lone_hitm >= LEAST_SAMPLES)
        glh_profile_warn(builder->profile, "unseen-writer",
                         "Loads of %s keep finding their lines modified by another core, but the "
                         "writer drew no samples. Record with --stores to see it.",
                         contention->object->name);
}

static int compare_conflicts(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_conflict *const *)right)->samples,
                     (*(struct glh_conflict *const *)left)->samples);
}

void glh_sharing_finish(struct glh_builder *builder)
{
    GLH_EACH_POINTER (const struct contention, contention, builder->contention->records)
        judge(builder, contention);
    g_ptr_array_sort(builder->conflicts->records, compare_conflicts);
    GLH_EACH_POINTER (const struct glh_conflict, conflict, builder->conflicts->records) {
        struct glh_sharing *sharing =
            &((glh_object *)conflict->sides[0].access_row->object)->sharing;
        if (sharing->kind != GLH_SHARING_NOT_SEEN)
            glh_builder_append(builder, &sharing->conflicts, conflict, sizeof *conflict);
    }
}
