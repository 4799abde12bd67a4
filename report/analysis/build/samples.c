/* Weighs each sample, and finds its object, field and line. */
#include <math.h>

#include "format/tables.h"
#include "report/analysis/build/builder.h"
#include "report/analysis/build/segments.h"
#include "report/analysis/profile/costs.h"
#include "report/symbols/binary/compatible.h"

enum { MOST_SAMPLES_KEPT = 1 << 20, MOST_OFFSETS_CACHED = 1 << 16 };

static void weigh(const struct glh_part *part, const struct glh_sample *raw,
                  struct glh_resolved_sample *sample)
{
    const struct glh_source_traits *source = glh_source(raw->source);
    double events = (double)raw->period * (double)(1ULL << part->process->thinning);
    sample->events = (float)events;
    sample->level = GLH_LEVEL_UNKNOWN;
    if (!source->has_levels) {
        sample->cost = source->is_time ? events / 1e9 : events;
        return;
    }
    struct glh_data_source origin = glh_data_source_decode(raw->data_source);
    bool load = origin.load || (!origin.store && source->times_hits);
    sample->level = origin.level;
    sample->hitm = origin.hitm;
    sample->tlb_miss = origin.tlb_miss;
    sample->access |= origin.locked ? GLH_LOCKED : 0;
    if (source->is_simulated) {
        sample->cost = events * raw->latency;
    } else if (load) {
        sample->access |= GLH_READ;
        sample->cost = events * MAX(raw->latency, source->times_hits);
    } else {
        sample->access &= ~(GLH_READ | GLH_WRITE);
        sample->access |= origin.store ? GLH_WRITE : 0;
    }
}

static const struct glh_field *field_at(struct glh_part *part, const struct glh_type *type,
                                        int64_t offset)
{
    const struct glh_field **cached = glh_index_find(part->offsets, GLH_KEY(type, offset));
    if (cached)
        return *cached;
    struct glh_field found, *field = NULL;
    if (glh_type_field(type, offset, &found)) {
        field = glh_index_get(part->builder->fields,
                              GLH_KEY(type, found.offset, g_intern_string(found.name)));
        *field = found;
    }
    if (part->offsets->records->len < MOST_OFFSETS_CACHED)
        *(const struct glh_field **)glh_index_get(part->offsets, GLH_KEY(type, offset)) = field;
    return field;
}

static void find_field(struct glh_part *part, struct glh_resolved_sample *sample,
                       struct glh_access_row *access_row, const struct glh_type *type,
                       int64_t offset)
{
    if (offset < 0 || !type || type != access_row->object->type)
        return;
    sample->type_offset = offset <= INT32_MAX ? (int32_t)offset : -1;
    if (type->member_count == 0)
        return;
    access_row->field = field_at(part, type, offset);
    access_row->is_padding = !access_row->field;
}

static bool has_offset(const struct glh_sample *raw)
{
    return raw->recovery >= GLH_ADDRESS_EXACT && raw->recovery <= GLH_ADDRESS_CHASED;
}

/* A trace names members but gives no types, so such a field has only its name. */
static const struct glh_field *named_member(struct glh_part *part, const struct glh_sample *raw,
                                            const glh_object *object)
{
    const char *name = g_hash_table_lookup(part->members, GSIZE_TO_POINTER(raw->time_ns));
    struct glh_field *field =
        name ? glh_index_get(part->builder->fields, GLH_KEY(object, 0, name)) : NULL;
    if (field)
        g_strlcpy(field->name, name, sizeof field->name);
    return field;
}

static GHashTable *read_members(const glh_recording *recording)
{
    const struct glh_count_table *table = glh_recording_table(recording, GLH_TABLE_MEMBERS);
    GHashTable *members = table ? g_hash_table_new(NULL, NULL) : NULL;
    for (size_t row = 0; table && row < table->row_count; row++) {
        uint64_t time = glh_table_cell(table, row, glh_table_column(table, "time"));
        uint64_t name = glh_table_cell(table, row, glh_table_column(table, "member"));
        g_hash_table_insert(members, GSIZE_TO_POINTER(time),
                            (char *)g_intern_string(glh_recording_string(recording, name)));
    }
    return members;
}

/* `access` may be NULL. */
static const struct glh_seen_access *
seen_as(struct glh_part *part, const struct glh_typed_access *access, const struct glh_type *layout)
{
    struct glh_seen_access seen = {.layout = layout};
    if (access) {
        bool is_placed = access->type && access->offset != GLH_NO_OFFSET;
        int64_t offset = is_placed ? glh_typed_access_offset(access) : -1;
        seen.type = access->type;
        seen.field = offset >= 0 ? field_at(part, access->type, offset) : NULL;
        seen.through = access->through ? access->through->name : NULL;
    }
    struct glh_seen_access *kept = glh_index_get(
        part->builder->seen_accesses, GLH_KEY(seen.type, seen.field, seen.through, layout));
    *kept = seen;
    return kept;
}

/* Whether it is a pool is known only once all its processes are in, so both readings are kept. */
static void find_in_segment(struct glh_part *part, const struct glh_sample *raw,
                            const struct glh_part_owner *owner, struct glh_resolved_sample *sample,
                            struct glh_access_row *access_row)
{
    uint64_t offset;
    const struct glh_segment *segment = glh_part_segment(part, raw, &offset);
    if (segment && has_offset(raw))
        sample->shared_address = segment->address + offset;
    if (!owner->is_shared)
        return;
    struct glh_typed_access access = glh_symbols_follow_access(part->symbols, raw);
    access_row->seen = seen_as(part, &access, owner->allocation->type);
    if (segment) {
        access_row->object = segment->object;
        sample->block_bytes = glh_segment_bytes(segment);
        sample->offset = has_offset(raw) ? (int64_t)offset : -1;
    }
}

static void find_in_block(struct glh_part *part, const struct glh_sample *raw,
                          struct glh_resolved_sample *sample, struct glh_access_row *access_row)
{
    struct glh_part_owner *owner = glh_part_owner(part, raw->owner);
    access_row->object = owner->object;
    sample->block_bytes = raw->block_bytes;
    if (!part->profile->is_exact)
        owner->stack->cost += sample->cost;
    if (has_offset(raw) && raw->offset >= 0) {
        sample->offset = raw->offset;
        find_field(part, sample, access_row, owner->allocation->type,
                   glh_allocation_offset(owner->allocation, raw->offset));
    }
    if (owner->is_shared || owner->origin == GLH_FROM_POOL)
        find_in_segment(part, raw, owner, sample, access_row);
    if (owner->object->is_pool && !owner->is_shared) {
        access_row->seen = seen_as(part, glh_symbols_accessed(part->symbols, raw), NULL);
        access_row->field = access_row->seen->field;
    }
    if (part->members)
        access_row->field = named_member(part, raw, owner->object);
}

static void find_in_variable(struct glh_part *part, const struct glh_sample *raw,
                             struct glh_resolved_sample *sample, struct glh_access_row *access_row)
{
    bool any_stack = raw->target == GLH_TARGET_STACK && !raw->owner;
    const struct glh_variable *variable = glh_symbols_variable(
        part->symbols, raw->target, any_stack ? 0 : raw->owner, any_stack ? 0 : raw->offset);
    access_row->object = glh_part_variable(part, raw->target, variable);
    sample->block_bytes = variable->bytes;
    uint64_t offset = (uint64_t)raw->offset - (uint64_t)variable->start;
    if (has_offset(raw) && !any_stack && offset < MIN(variable->bytes, INT64_MAX)) {
        sample->offset = (int64_t)offset;
        find_field(part, sample, access_row, glh_type_element(variable->type),
                   glh_variable_offset(variable, raw->offset));
    }
}

/* `struct node` and its typedef `node` are one type. */
static const struct glh_type *usual_spelling(struct glh_builder *builder,
                                             const struct glh_type *type)
{
    const char *name =
        type->name + (g_str_has_prefix(type->name, "struct ") ? strlen("struct ") : 0);
    const struct glh_type **usual = glh_index_get(
        builder->spellings, GLH_KEY(g_intern_string(name), type->bytes, type->member_count));
    if (!*usual)
        *usual = type;
    return glh_types_compatible(*usual, type) ? *usual : type;
}

static void find_untagged(struct glh_part *part, const struct glh_sample *raw,
                          struct glh_resolved_sample *sample, struct glh_access_row *access_row)
{
    struct glh_typed_access access = glh_symbols_follow_access(part->symbols, raw);
    access.type = access.type ? usual_spelling(part->builder, access.type) : NULL;
    access_row->object = glh_builder_untagged(part->builder, &access, access_row->line);
    if (access.type && access.offset != GLH_NO_OFFSET)
        find_field(part, sample, access_row, access.type, glh_typed_access_offset(&access));
}

static void find_data(struct glh_part *part, const struct glh_sample *raw,
                      struct glh_resolved_sample *sample, struct glh_access_row *access_row)
{
    if (raw->target == GLH_TARGET_BLOCK)
        find_in_block(part, raw, sample, access_row);
    else if (raw->target == GLH_TARGET_GLOBAL || raw->target == GLH_TARGET_STACK ||
             raw->target == GLH_TARGET_THREAD_LOCAL)
        find_in_variable(part, raw, sample, access_row);
    else if (raw->target == GLH_TARGET_UNTAGGED)
        find_untagged(part, raw, sample, access_row);
    else if (raw->target == GLH_TARGET_NONE && raw->recovery == GLH_NO_MEMORY_ACCESS)
        access_row->object = glh_builder_row(part->builder, GLH_OBJECT_NO_ACCESS);
    else
        access_row->object = glh_part_object(part, raw->target, 0, 0);
    if (raw->target == GLH_TARGET_STACK && part->profile->is_exact)
        glh_part_note_local(part, raw, (glh_object *)access_row->object);
    if (raw->target == GLH_TARGET_ALLOCATOR && raw->owner && !part->profile->is_exact) {
        glh_object *served = glh_part_owner(part, raw->owner)->object;
        served->allocator_cost += sample->cost;
        served->allocator_samples++;
    }
}

struct glh_access_row *glh_builder_access_row(struct glh_builder *builder,
                                              const struct glh_access_row *like)
{
    uintptr_t part = like->field ? (uintptr_t)like->field : like->is_padding;
    if (like->seen) /* a key has only four words */
        part = (uintptr_t)glh_index_get(builder->seen_accesses, GLH_KEY(like->seen, part));
    struct glh_access_row *access_row =
        glh_index_get(builder->access_rows, GLH_KEY(like->object, like->code, like->line, part));
    if (!access_row->object)
        *access_row = (struct glh_access_row){.object = like->object,
                                              .seen = like->seen,
                                              .field = like->field,
                                              .code = like->code,
                                              .binary = like->binary,
                                              .line = like->line,
                                              .is_padding = like->is_padding,
                                              .width = like->width};
    return access_row;
}

static struct glh_access_row *find_access_row(struct glh_part *part, const struct glh_sample *raw,
                                              struct glh_resolved_sample *sample)
{
    struct glh_access_row like; /* not zeroed whole: its costs are large, and are not read */
    like.seen = NULL;
    like.field = NULL;
    like.is_padding = false;
    like.width = raw->width;
    like.code = glh_symbols_code(part->symbols, raw->module, raw->instruction);
    like.binary = glh_symbols_binary(part->symbols, raw->module);
    const struct glh_part_frame *callers = glh_part_stack(part, raw->stack);
    sample->callers = callers->stack;
    /* Exact counts are by instruction, and know no callers. */
    like.line = glh_own_line(like.code)
                    ?: (part->profile->is_exact ? NULL : callers->user_call)
                           ?: like.code;
    find_data(part, raw, sample, &like);
    return glh_builder_access_row(part->builder, &like);
}

static void count_in_group(struct glh_part *part, struct glh_group *group,
                           const struct glh_resolved_sample *sample)
{
    if (group->costs.samples == 0 || sample->time_ns < group->first_ns)
        group->first_ns = sample->time_ns;
    group->last_ns = MAX(group->last_ns, sample->time_ns);
    if (part->profile->is_exact) {
        group->costs.samples++;
        return;
    }
    glh_costs_add_sample(&group->costs, part->profile->source, sample);
    glh_object_costs_add(part->builder, group, sample->access_row->object, sample->cost);
}

static void count_in_totals(struct glh_part *part, struct glh_access_row *access_row,
                            const struct glh_resolved_sample *sample)
{
    part->profile->recoveries[sample->recovery]++;
    part->process->samples++;
    if (part->profile->is_exact) {
        access_row->costs.samples++;
        return;
    }
    part->process->cost += sample->cost;
    glh_costs_add_sample(&access_row->costs, part->profile->source, sample);
}

static void count_in_detail(struct glh_part *part, struct glh_group *thread,
                            struct glh_group *phase, const struct glh_resolved_sample *sample)
{
    struct glh_call_path *path = glh_index_get(
        part->builder->paths, GLH_KEY(sample->access_row, sample->callers, sample->level));
    *path = (struct glh_call_path){sample->access_row, sample->callers, sample->level,
                                   path->samples + 1, path->cost + sample->cost};
    count_in_group(part, thread, sample);
    count_in_group(part, phase, sample);
    if (part->rank)
        count_in_group(part, part->rank, sample);
}

/* Counts a sample that is in the window. Returns true if it is to be kept as well. */
static bool resolve(struct glh_part *part, const struct glh_sample *raw,
                    struct glh_resolved_sample *sample)
{
    const struct glh_run_window *window = &part->profile->window;
    uint64_t time_ns = part->process->start_ns + raw->time_ns;
    struct glh_group *phase = glh_part_phase(part, raw->phase);
    if (!phase || time_ns < window->from_ns || (window->to_ns && time_ns >= window->to_ns))
        return false;
    struct glh_group *thread = glh_part_thread(part, raw->tid);
    *sample = (struct glh_resolved_sample){.thread = thread,
                                           .time_ns = time_ns,
                                           .address = has_offset(raw) ? raw->address : 0,
                                           .offset = -1,
                                           .type_offset = -1,
                                           .latency = raw->latency,
                                           .process = part->index,
                                           .cpu = raw->cpu,
                                           .cpu_node = raw->cpu_node,
                                           .page_node = raw->page_node,
                                           .width = raw->width,
                                           .recovery = raw->recovery,
                                           .access = raw->access,
                                           .residency = raw->residency};
    weigh(part, raw, sample);
    struct glh_access_row *access_row = find_access_row(part, raw, sample);
    sample->access_row = access_row;
    count_in_totals(part, access_row, sample);
    if (!window->totals_only)
        count_in_detail(part, thread, phase, sample);
    return !window->totals_only || glh_source(raw->source)->is_hardware;
}

/* Beside the samples of its source, the library takes some of page faults for this. */
static void add_first_touch(struct glh_part *part, const struct glh_sample *raw)
{
    if (raw->target != GLH_TARGET_BLOCK && raw->target != GLH_TARGET_GLOBAL)
        return;
    struct glh_access_row row = {0};
    find_data(part, raw, &(struct glh_resolved_sample){0}, &row);
    const struct glh_location *code =
        glh_symbols_code(part->symbols, raw->module, raw->instruction);
    struct glh_first_touch touch = {
        row.object,    glh_own_line(code) ?: glh_part_stack(part, raw->stack)->user_call ?: code,
        part->index,   raw->tid,
        raw->cpu_node, glh_source(raw->source)->counts_faults ? (double)raw->period : 1};
    g_array_append_val(part->profile->first_touches, touch);
}

static void keep_one_in(GArray *samples, uint32_t stride, GRand *random)
{
    uint32_t kept = 0;
    GLH_EACH (struct glh_resolved_sample, sample, samples) {
        if (g_rand_int(random) % stride)
            continue;
        sample->cost *= stride;
        sample->events *= (float)stride;
        g_array_index(samples, struct glh_resolved_sample, kept++) = *sample;
    }
    g_array_set_size(samples, kept);
}

static void keep(struct glh_builder *builder, GArray *samples)
{
    GArray *kept = builder->profile->samples;
    if (builder->sample_stride > 1)
        keep_one_in(samples, builder->sample_stride, builder->random);
    while (kept->len + samples->len > MOST_SAMPLES_KEPT) {
        keep_one_in(kept, 2, builder->random);
        keep_one_in(samples, 2, builder->random);
        builder->sample_stride *= 2;
    }
    if (kept->len == 0) /* saves a copy of what is usually the only process's */
        builder->profile->samples =
            glh_profile_keep(builder->profile, g_array_ref(samples), (GDestroyNotify)g_array_unref);
    else
        g_array_append_vals(kept, samples->data, samples->len);
}

static int compare_times(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_resolved_sample *)left)->time_ns,
                     ((const struct glh_resolved_sample *)right)->time_ns);
}

static int compare_raw_times(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_sample *const *)left)->time_ns,
                     (*(struct glh_sample *const *)right)->time_ns);
}

static GPtrArray *in_order(const GArray *samples, bool by_time)
{
    GPtrArray *sorted = g_ptr_array_sized_new(samples->len);
    GLH_EACH (struct glh_sample, sample, samples)
        g_ptr_array_add(sorted, sample);
    if (by_time)
        g_ptr_array_sort(sorted, compare_raw_times);
    return sorted;
}

void glh_samples_add(struct glh_part *part)
{
    struct glh_builder *builder = part->builder;
    g_autoptr(GArray) samples = g_array_sized_new(false, false, sizeof(struct glh_resolved_sample),
                                                  part->recording->samples->len);
    g_autoptr(GHashTable) members = read_members(part->recording);
    part->members = members;
    bool in_detail = !part->profile->window.totals_only;
    double stands_for = ldexp(1, (int)part->process->thinning);
    g_autoptr(GPtrArray) raw_samples = in_order(part->recording->samples, in_detail);
    GLH_EACH_POINTER (const struct glh_sample, raw, raw_samples) {
        struct glh_resolved_sample sample;
        part->process->wall_ns = MAX(part->process->wall_ns, raw->time_ns);
        bool is_first_touch = raw->cpu_node && raw->access & GLH_FAULTED;
        if (is_first_touch && in_detail)
            add_first_touch(part, raw);
        if (raw->source != part->profile->source) {
            builder->set_aside[raw->source] += !is_first_touch;
            continue;
        }
        builder->samples_taken += stands_for;
        builder->periods += stands_for * (double)raw->period;
        if (resolve(part, raw, &sample))
            g_array_append_val(samples, sample);
    }
    if (in_detail)
        glh_sharing_add(part, samples);
    keep(builder, samples);
}

static int compare_paths(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_call_path *const *)right)->cost,
                     (*(struct glh_call_path *const *)left)->cost);
}

void glh_samples_finish(struct glh_builder *builder)
{
    glh_profile *profile = builder->profile;
    if (profile->processes->len > 1)
        g_array_sort(profile->samples, compare_times);
    GLH_EACH (struct glh_resolved_sample, sample, profile->samples)
        glh_builder_add_pointer(builder, &((glh_object *)sample->access_row->object)->samples,
                                sample);
    profile->paths = builder->paths->records;
    g_ptr_array_sort(profile->paths, compare_paths);
}
