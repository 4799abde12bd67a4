#include "report/analysis/advice/usage_parts.h"

enum { MOST_ACCESSES = 32, FEWEST_PROBES = 12 };

static const double least_object_share = 0.005; /* of the profile */
static const double least_access_share = 0.002; /* of the profile */
static const double least_use_part = 0.03;      /* of its object */
static const double least_caller_part = 0.1;    /* of its instruction, to be read on its own */

/* An object's samples at one instruction, by way of any callers or of the same ones. */
struct access {
    glh_binary *binary;
    struct glh_access_path path;
    double cost;
    GPtrArray *samples;
};

struct draft {
    struct glh_use *use;
    glh_binary *binary;
    GPtrArray *samples;
};

struct analysis {
    glh_profile *profile;
    glh_access_reader *reader;
    const uint32_t *ordinals;
    const glh_object *object;
    struct glh_usage *usage;
    GArray *drafts;
    double share; /* of the profile: the object's round the access that is being read */
};

static unsigned hash_access(const void *data)
{
    const struct glh_access_path *path = &((const struct access *)data)->path;
    return path->instruction ^ path->callers[0] * 31 ^ path->callers[1] * 961;
}

static gboolean accesses_are_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct access, cost)) == 0;
}

static void free_access(void *access)
{
    g_ptr_array_unref(((struct access *)access)->samples);
    g_free(access);
}

static int costliest_access_first(const void *left, const void *right)
{
    return GLH_ORDER((*(struct access *const *)right)->cost, (*(struct access *const *)left)->cost);
}

/* Returns how many of the innermost calls of a stack lie in the module. */
static size_t take_callers(const struct glh_stack *stack, const char *module,
                           struct glh_access_path *path, size_t *depth)
{
    if (!stack)
        return 0;
    size_t taken = take_callers(stack->inner, module, path, depth);
    if ((*depth)++ == taken && taken < GLH_ACCESS_CALLERS && stack->call->module == module)
        path->callers[taken++] = stack->call->address;
    return taken;
}

static GPtrArray *group_samples(const GPtrArray *samples, bool by_callers)
{
    GPtrArray *accesses = g_ptr_array_new_with_free_func(free_access);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_access, accesses_are_equal);
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, samples) {
        struct access key = {sample->access_row->binary, {sample->access_row->code->address}};
        if (by_callers)
            take_callers(sample->callers, sample->access_row->code->module, &key.path,
                         &(size_t){0});
        struct access *access = g_hash_table_lookup(known, &key);
        if (!access) {
            key.samples = g_ptr_array_new();
            g_hash_table_add(known, access = g_memdup2(&key, sizeof key));
            g_ptr_array_add(accesses, access);
        }
        access->cost += sample->cost;
        g_ptr_array_add(access->samples, sample);
    }
    g_ptr_array_sort(accesses, costliest_access_first);
    return accesses;
}

/* A compiler can make several loops of one in the source. */
static bool belongs(const struct draft *draft, const struct access *access,
                    const struct glh_location *line, const struct glh_access_shape *shape)
{
    const struct glh_use *use = draft->use;
    bool is_same_line = use->line->file == line->file && use->line->line == line->line &&
                        use->line->column == line->column && use->line->function == line->function;
    bool is_same_loop = draft->binary == access->binary && shape->loop_start &&
                        use->shape.loop_start == shape->loop_start;
    return (is_same_loop || is_same_line) && !use->shape.loop_count == !shape->loop_count &&
           use->shape.loops[0].stride_kind == shape->loops[0].stride_kind &&
           use->shape.loops[0].stride == shape->loops[0].stride;
}

static struct draft *draft_for(struct analysis *analysis, const struct access *access,
                               const struct glh_access_shape *shape)
{
    const struct glh_resolved_sample *sample = access->samples->pdata[0];
    GLH_EACH (struct draft, draft, analysis->drafts)
        if (belongs(draft, access, sample->access_row->line, shape))
            return draft;
    struct draft draft = {GLH_PROFILE_NEW(analysis->profile, struct glh_use), access->binary,
                          g_ptr_array_new()};
    draft.use->line = sample->access_row->line;
    draft.use->line_bytes = analysis->profile->line_bytes;
    draft.use->shape = *shape;
    draft.use->members =
        glh_profile_keep(analysis->profile, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    g_array_append_val(analysis->drafts, draft);
    return &g_array_index(analysis->drafts, struct draft, analysis->drafts->len - 1);
}

static void add_access(struct analysis *analysis, const struct access *access)
{
    struct glh_access_shape shape;
    if (!glh_access_read(analysis->reader, access->binary, &access->path, analysis->share, &shape))
        return;
    struct draft *draft = draft_for(analysis, access, &shape);
    draft->use->cost += access->cost;
    g_ptr_array_extend(draft->samples, access->samples, NULL, NULL);
    glh_use_add_members(draft->use, analysis->object, analysis->usage->members, &shape,
                        access->samples);
}

static void add_instruction(struct analysis *analysis, const struct access *instruction)
{
    g_autoptr(GPtrArray) accesses = group_samples(instruction->samples, true);
    struct access *usual = accesses->pdata[0];
    while (accesses->len > 1) {
        struct access *rare = accesses->pdata[accesses->len - 1];
        if (rare->cost >= least_caller_part * instruction->cost)
            break;
        usual->cost += rare->cost;
        g_ptr_array_extend(usual->samples, rare->samples, NULL, NULL);
        g_ptr_array_set_size(accesses, (int)accesses->len - 1);
    }
    GLH_EACH_POINTER (struct access, access, accesses)
        add_access(analysis, access);
}

static int by_block_bytes(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_resolved_sample *const *)left)->block_bytes,
                     (*(struct glh_resolved_sample *const *)right)->block_bytes);
}

/* Sorts the samples. */
static uint64_t median_block_bytes(GPtrArray *samples)
{
    g_ptr_array_sort(samples, by_block_bytes);
    const struct glh_resolved_sample *median = samples->pdata[samples->len / 2];
    return MIN(median->block_bytes, GLH_ACCESS_MAX_BYTES);
}

static void weigh_samples(struct glh_use *use, GPtrArray *samples)
{
    double reads = 0, told = 0, missed = 0, cost = 0, far = 0, dram = 0, line_starts = 0;
    GLH_EACH_POINTER (struct glh_resolved_sample, sample, samples) {
        line_starts += sample->address % use->line_bytes < MAX(sample->width, sizeof(double));
        reads += (sample->access & GLH_READ) != 0;
        if (sample->level == GLH_LEVEL_UNKNOWN)
            continue;
        told += sample->events;
        missed += sample->level != GLH_LEVEL_L1 ? sample->events : 0;
        cost += sample->cost;
        bool is_near = sample->level == GLH_LEVEL_L1 || sample->level == GLH_LEVEL_L2;
        far += is_near ? 0 : sample->cost;
        dram +=
            sample->level >= GLH_LEVEL_DRAM && sample->level <= GLH_LEVEL_OTHER ? sample->cost : 0;
    }
    use->samples = samples->len;
    use->block_bytes = median_block_bytes(samples);
    use->line_start_part = line_starts / samples->len;
    use->read_part = reads / samples->len;
    use->missed_part = told > 0 ? missed / told : -1;
    use->far_part = cost > 0 ? far / cost : -1;
    use->dram_part = cost > 0 ? dram / cost : -1;
}

static bool was_allocated_by(const glh_object *object, const char *module, uint64_t call)
{
    GLH_EACH (struct glh_allocation_stack, allocation, object->stacks)
        for (const struct glh_stack *stack = allocation->stack; stack; stack = stack->inner)
            if (stack->call->address == call && stack->call->module == module)
                return true;
    return false;
}

/* An unrolled loop has many copies of the load. */
static bool is_copy_of(const struct glh_location *code, const struct glh_location *load)
{
    return load->column && !load->is_system && code->file == load->file &&
           code->line == load->line && code->column == load->column;
}

static const glh_object *sampled_source(const glh_profile *profile, const glh_object *own,
                                        const struct glh_location *load)
{
    GLH_EACH_POINTER (struct glh_access_row, row, profile->access_rows)
        if (glh_object_is_data(row->object) &&
            (row->code == load || (is_copy_of(row->code, load) && row->object != own &&
                                   row->object->kind != GLH_OBJECT_STACK)))
            return row->object;
    return NULL;
}

static void name_index_source(const glh_profile *profile, const glh_object *own,
                              const struct draft *draft)
{
    struct glh_use *use = draft->use;
    struct glh_access_origin *origin = &use->shape.origin;
    if (!origin->instruction)
        return;
    const struct glh_location *load = glh_binary_code(draft->binary, origin->instruction);
    const glh_object *source = sampled_source(profile, own, load);
    if (!source && origin->is_conditional) { /* nothing shows that its branch ever ran */
        *origin = (struct glh_access_origin){0};
        return;
    }
    /* One stray sample must not overrule the code. */
    if (source && source->kind == GLH_OBJECT_STACK && (origin->allocation || origin->global))
        source = NULL;
    if (!glh_location_of_user(load)->is_system)
        use->index_load = glh_location_of_user(load);
    GLH_EACH_POINTER (glh_object, object, profile->objects)
        if (!source && origin->allocation &&
            was_allocated_by(object, load->module, origin->allocation))
            source = object;
    if (source)
        use->index_source = source->name;
    else if (origin->global && glh_binary_global(draft->binary, origin->global)->is_named)
        use->index_source = glh_binary_global(draft->binary, origin->global)->name;
    /* An array of starts, as in compressed sparse rows, has an entry for each run. */
    uint64_t starts =
        source ? source->size / MAX(source->type ? source->type->bytes : 0, sizeof(int)) : 0;
    if (use->pattern == GLH_PATTERN_RUNS && !use->run_bytes && starts && use->shape.start_unit > 0)
        use->run_bytes = MAX(use->footprint / starts, 1);
}

static void finish_use(struct analysis *analysis, const struct draft *draft, double sampled_cost)
{
    struct glh_use *use = draft->use;
    const struct glh_costs *costs = &analysis->object->costs;
    use->share = costs->share * use->cost / sampled_cost;
    use->cost = costs->cost * use->cost / sampled_cost;
    weigh_samples(use, draft->samples);
    uint64_t probes = costs->probes_in_cache + costs->probes_in_dram;
    if (probes >= FEWEST_PROBES)
        use->dram_part = (double)costs->probes_in_dram / (double)probes;

    g_autoptr(glh_addresses) series =
        glh_addresses_new(analysis->profile, analysis->ordinals, draft->samples);
    use->order = glh_addresses_order(series);
    uint64_t extent = glh_addresses_extent(series),
             size = analysis->object->size ?: use->block_bytes;
    use->footprint = extent && size ? MIN(extent, size) : extent + size;
    /* Sampling from outside knows no blocks, but a loop that follows no pointer stays in one. */
    bool follows_pointers =
        use->shape.origin.is_pointer || (use->shape.loops[0].stride_kind == GLH_MOVES_CHASED &&
                                         use->shape.chase != GLH_CHASE_BISECTION);
    if (!size && !follows_pointers)
        use->block_bytes = extent;
    glh_use_find_pattern(use, analysis->object->type, series);
    name_index_source(analysis->profile, analysis->object, draft);
    g_ptr_array_add(analysis->usage->uses, use);
}

static int costliest_use_first(const void *left, const void *right)
{
    return GLH_ORDER((*(struct glh_use *const *)right)->cost,
                     (*(struct glh_use *const *)left)->cost);
}

static double cost_nearby(const GPtrArray *instructions, const struct access *own)
{
    double cost = 0;
    GLH_EACH_POINTER (struct access, other, instructions)
        if (other->binary == own->binary &&
            glh_access_is_near(other->path.instruction, own->path.instruction))
            cost += other->cost;
    return cost;
}

static void analyse_object(struct analysis *analysis)
{
    g_autoptr(GPtrArray) instructions = group_samples(analysis->object->samples, false);
    double sampled_cost = 0;
    GLH_EACH_POINTER (struct access, instruction, instructions)
        sampled_cost += instruction->cost;
    g_ptr_array_set_size(instructions, MIN(instructions->len, MOST_ACCESSES));
    GLH_EACH_POINTER (struct access, instruction, instructions) {
        double share_of_cost = analysis->object->costs.share / sampled_cost;
        analysis->share = cost_nearby(instructions, instruction) * share_of_cost;
        /* An unrolled loop spreads its samples over many instructions. */
        if (instruction->binary && analysis->share > least_access_share)
            add_instruction(analysis, instruction);
    }
    GLH_EACH (struct draft, draft, analysis->drafts) {
        if (draft->use->cost >= least_use_part * sampled_cost)
            finish_use(analysis, draft, sampled_cost);
        g_ptr_array_unref(draft->samples);
    }
    g_array_set_size(analysis->drafts, 0);
    g_ptr_array_sort(analysis->usage->uses, costliest_use_first);
}

static struct glh_usage *new_usage(glh_profile *profile, const struct glh_type *type)
{
    struct glh_usage *usage = GLH_PROFILE_NEW(profile, struct glh_usage);
    usage->uses = glh_profile_keep(profile, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    usage->members =
        glh_profile_keep(profile, glh_members_of(type, true), (GDestroyNotify)g_array_unref);
    usage->top_members =
        glh_profile_keep(profile, glh_members_of(type, false), (GDestroyNotify)g_array_unref);
    if (type)
        usage->element_lines = glh_lines_in(type->bytes, profile->line_bytes);
    return usage;
}

void glh_usage_finish(glh_profile *profile)
{
    g_autoptr(glh_access_reader) reader = glh_access_reader_new();
    g_autofree uint32_t *ordinals = glh_sample_ordinals(profile);
    g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(struct draft));
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        if (!glh_object_is_data(object) || object->costs.share < least_object_share)
            continue;
        struct analysis analysis = {
            profile, reader, ordinals, object, new_usage(profile, object->type), drafts};
        analyse_object(&analysis);
        analysis.usage->straddling_part = glh_straddling_part(object, profile->line_bytes);
        object->usage = analysis.usage->uses->len ? analysis.usage : NULL;
    }
}
