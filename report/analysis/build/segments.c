/* Makes one object of the memory that several processes map, wherever each of them maps it. */
#include "report/analysis/build/segments.h"

#include <string.h>

enum axis { OFFSETS, TIMES };

struct glh_process_mapping {
    struct glh_interval addresses;
    uint64_t reach;               /* the highest end among those that start no later */
    struct glh_interval spans[2]; /* by enum axis; times are since 1970 */
    const char *host;
    uint64_t device, inode;
    uint32_t process, owner;
    bool is_unmapped;
    struct glh_segment *segment;
};
typedef struct glh_process_mapping mapping;

static uint64_t sum_of(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

void glh_segments_note(struct glh_builder *builder, const glh_recording *recording)
{
    const GArray *processes = builder->profile->processes;
    uint64_t start_ns = glh_recording_number(recording, GLH_META_START_NS);
    /* An idle process that was killed, or still runs, has not noted the time lately. */
    bool has_ended = recording->header.flags & GLH_ENDED ||
                     glh_recording_number(recording, GLH_META_END) == GLH_END_EXEC;
    uint64_t end_ns = has_ended ? glh_recording_number(recording, GLH_META_WALL_NS) : UINT64_MAX;
    if (!builder->mappings)
        builder->mappings = glh_profile_array(builder->profile, sizeof(mapping));
    GLH_EACH (const struct glh_shared_mapping, record, recording->mappings) {
        mapping noted = {
            .addresses = {record->start, sum_of(record->start, record->bytes)},
            .spans = {{record->offset, sum_of(record->offset, record->bytes)},
                      {sum_of(start_ns, record->from_ns),
                       sum_of(start_ns, MAX(record->from_ns, record->to_ns ?: end_ns))}},
            .host = g_array_index(processes, struct glh_process, processes->len - 1).host,
            .device = record->device,
            .inode = record->inode,
            .process = processes->len - 1,
            .owner = record->owner,
            .is_unmapped = record->to_ns != 0};
        g_array_append_val(builder->mappings, noted);
    }
}

static int by_memory(const mapping *a, const mapping *b)
{
    return GLH_ORDER((uintptr_t)a->host, (uintptr_t)b->host)
               ?: GLH_ORDER(a->device, b->device)
               ?: GLH_ORDER(a->inode, b->inode);
}

static int by_memory_and_start(const void *left, const void *right, void *axis)
{
    const mapping *a = left, *b = right;
    return by_memory(a, b)
               ?: GLH_ORDER(a->spans[GPOINTER_TO_INT(axis)].start,
                            b->spans[GPOINTER_TO_INT(axis)].start);
}

static void widen(struct glh_interval *whole, struct glh_interval part)
{
    *whole = (struct glh_interval){MIN(whole->start, part.start), MAX(whole->end, part.end)};
}

static void make_segment(struct glh_builder *builder, mapping *first, const mapping *end)
{
    glh_profile *profile = builder->profile;
    struct glh_segment *segment = GLH_PROFILE_NEW(profile, struct glh_segment);
    *segment = (struct glh_segment){.offsets = {UINT64_MAX}, .times = {UINT64_MAX}};
    for (mapping *it = first; it < end; it++) {
        uint64_t epoch =
            g_array_index(profile->processes, struct glh_process, it->process).run_start_ns;
        struct glh_interval times = it->spans[TIMES];
        widen(&segment->offsets, it->spans[OFFSETS]);
        widen(&segment->times, (struct glh_interval){times.start - epoch, times.end - epoch});
        segment->is_shared |= it->process != first->process;
        segment->is_live |= !it->is_unmapped;
        it->segment = segment;
    }
    /* Segments lie end to end in one space of addresses, in which 0 means none. */
    uint64_t page = profile->page_bytes;
    segment->address = builder->shared_bytes + page;
    builder->shared_bytes =
        segment->address + (glh_segment_bytes(segment) + page - 1) / page * page;
    glh_builder_add_pointer(builder, &builder->segments, segment);
}

/* Mappings are of one segment if they overlap in the file and in time. Time matters because a
 * deleted file's inode is given out again, but not while it is mapped. Other memory's number is
 * not. */
static void split(struct glh_builder *builder, mapping *first, mapping *end, unsigned pass)
{
    static const enum axis axes[] = {OFFSETS, TIMES, OFFSETS};
    if (pass == G_N_ELEMENTS(axes)) {
        make_segment(builder, first, end);
        return;
    }
    enum axis axis = axes[pass];
    qsort_r(first, end - first, sizeof *first, by_memory_and_start, GINT_TO_POINTER(axis));
    while (first < end) {
        mapping *next = first + 1;
        bool is_timeless = axis == TIMES && first->device >= GLH_DEVICE_SYSTEM_V;
        /* One that is cut goes on in the same instant. */
        for (uint64_t reach = first->spans[axis].end;
             next < end && !by_memory(first, next) &&
             (is_timeless || next->spans[axis].start < sum_of(reach, axis == TIMES));
             next++)
            reach = MAX(reach, next->spans[axis].end);
        split(builder, first, next, pass + 1);
        first = next;
    }
}

static int by_process_and_address(const void *left, const void *right)
{
    const mapping *a = left, *b = right;
    return GLH_ORDER(a->process, b->process) ?: glh_interval_order(a, b);
}

void glh_segments_find(struct glh_builder *builder)
{
    GArray *mappings = builder->mappings;
    if (!mappings->len)
        return;
    split(builder, (mapping *)mappings->data, (mapping *)mappings->data + mappings->len, 0);
    g_array_sort(mappings, by_process_and_address);
}

/* Another process may know the memory by a better name. */
static void add_what_is_known(glh_profile *profile, glh_object *object,
                              const struct glh_allocation *allocation)
{
    const char *other_name = allocation->is_named ? allocation->name : NULL;
    if (other_name && !object->is_named) {
        object->name = object->label = other_name;
        object->is_named = true;
        object->site = allocation->site;
        object->naming = allocation->naming;
    } else if (other_name && strcmp(other_name, object->name) != 0) {
        g_autofree char *known = g_strconcat("\n", object->naming.aliases, NULL),
                        *line = g_strconcat("\n", other_name, "\n", NULL);
        if (!strstr(known, line))
            object->naming.aliases = glh_profile_text(profile, "%s%s", known + 1, line + 1);
    }
}

void glh_segments_add(struct glh_part *part)
{
    struct glh_builder *builder = part->builder;
    uint64_t reach = 0;
    for (; builder->mappings && builder->next_mapping < builder->mappings->len;
         builder->next_mapping++) {
        mapping *it = &g_array_index(builder->mappings, mapping, builder->next_mapping);
        if (it->process > part->index)
            break;
        if (it->process < part->index)
            continue;
        it->reach = reach = MAX(reach, it->addresses.end);
        g_array_append_val(part->mappings, *it);
        struct glh_part_owner *owner = glh_index_get(part->owners, GLH_KEY(it->owner));
        owner->mappings_over_blocks++;
        owner->is_shared |= it->segment->is_shared;
        owner->segment_object = owner->segment_object ?: it->segment->object;
    }
    if (!part->mappings->len)
        return;
    GLH_EACH (const struct glh_owner_counters, counters, part->recording->counters) {
        struct glh_part_owner *owner = glh_index_find(part->owners, GLH_KEY(counters->owner));
        if (owner)
            owner->mappings_over_blocks -= (int64_t)MIN(counters->allocations, INT32_MAX);
    }
    g_autoptr(GHashTable) mapped = g_hash_table_new(NULL, NULL);
    GLH_EACH (const mapping, it, part->mappings) {
        struct glh_part_owner *owner = glh_part_owner(part, it->owner);
        struct glh_segment *segment = it->segment;
        /* Its counters do not say when it held what, but only they have its private mappings. */
        owner->is_listed = owner->is_shared || owner->mappings_over_blocks >= 0;
        if (!owner->is_listed)
            continue;
        segment->object = segment->object ?: owner->object;
        segment->stack = segment->stack ?: owner->stack;
        add_what_is_known(part->profile, segment->object, owner->allocation);
        if (segment->is_shared && g_hash_table_add(mapped, segment->object))
            segment->object->mapped_by++;
    }
}

GArray *glh_part_mappings_new(void)
{
    return g_array_new(false, false, sizeof(mapping));
}

const struct glh_segment *glh_part_segment(const struct glh_part *part,
                                           const struct glh_sample *sample, uint64_t *offset)
{
    uint64_t time_ns = part->process->run_start_ns + part->process->start_ns + sample->time_ns;
    for (size_t i = glh_intervals_before(part->mappings, sample->address); i-- > 0;) {
        const mapping *it = &g_array_index(part->mappings, mapping, i);
        if (it->reach <= sample->address)
            break;
        if (sample->address >= it->addresses.end || time_ns < it->spans[TIMES].start ||
            (it->is_unmapped && time_ns > it->spans[TIMES].end))
            continue;
        *offset = sample->address - it->addresses.start + it->spans[OFFSETS].start -
                  it->segment->offsets.start;
        return it->segment->is_shared ? it->segment : NULL;
    }
    return NULL;
}

struct change {
    glh_object *object;
    uint64_t time_ns;
    int64_t bytes;
};

static int by_object_and_time(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return GLH_ORDER((uintptr_t)a->object, (uintptr_t)b->object)
               ?: GLH_ORDER(a->time_ns, b->time_ns)
               ?: GLH_ORDER(b->bytes, a->bytes);
}

static void count_once(const struct glh_segment *segment)
{
    struct glh_heap_counts *counts = &segment->object->heap;
    uint64_t bytes = glh_segment_bytes(segment), live = segment->is_live;
    counts->allocations++;
    counts->allocations_from[GLH_FROM_MMAP]++;
    counts->bytes += bytes;
    counts->frees += !live;
    counts->live_blocks += live;
    counts->live_bytes += live * bytes;
    counts->largest_block = MAX(counts->largest_block, bytes);
    segment->stack->allocations++;
    segment->stack->bytes += bytes;
    segment->stack->live_blocks += live;
    segment->stack->live_bytes += live * bytes;
}

void glh_segments_count(struct glh_builder *builder)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    GLH_EACH_POINTER (const struct glh_segment, segment, builder->segments) {
        if (!segment->object)
            continue;
        int64_t bytes = (int64_t)MIN(glh_segment_bytes(segment), INT64_MAX);
        struct change ends[] = {{segment->object, segment->times.start, bytes},
                                {segment->object, segment->times.end, -bytes}};
        g_array_append_vals(changes, ends, G_N_ELEMENTS(ends));
        count_once(segment);
    }
    g_array_sort(changes, by_object_and_time);
    const struct glh_heap_counts *current = NULL;
    uint64_t held = 0;
    GLH_EACH (const struct change, change, changes) {
        struct glh_heap_counts *counts = &change->object->heap;
        /* On top of the private mappings of the same site. */
        held = (current && counts == current ? held : counts->peak_bytes) + (uint64_t)change->bytes;
        counts->peak_bytes = MAX(counts->peak_bytes, held);
        current = counts;
    }
}
