#include "report/analysis/advice/finding_parts.h"
#include "report/analysis/numa/numa.h"

enum {
    SMALL_BLOCK_BYTES = 1024,
    BEYOND_CACHES_BYTES = 48 << 20,
    SHORT_RUN_BYTES = 2048,
    BEYOND_L2_BYTES = 4 << 20,
};

void glh_finding_add_uses(struct glh_finding *finding, bool (*shows)(const struct glh_use *use))
{
    uint64_t samples = 0;
    if (!finding->object->usage)
        return;
    GLH_EACH_POINTER (struct glh_use, use, finding->object->usage->uses) {
        if (!shows(use))
            continue;
        finding->use = finding->use ?: use;
        finding->line = finding->use->line;
        finding->share += use->share;
        samples += use->samples;
    }
    if (samples < GLH_FINDING_SAMPLES)
        finding->share = 0;
}

/* A thread that shares its core gets few probes, and then the size must tell. */
bool glh_use_waits_for_dram(const struct glh_use *use)
{
    return use->dram_part < 0 ? use->footprint >= BEYOND_CACHES_BYTES : use->dram_part >= 0.5;
}

static bool waits_on_scattered_lines(const struct glh_use *use)
{
    return glh_use_is_scattered(use) && use->read_part >= 0.5 && !use->shape.is_prefetched &&
           !glh_use_crosses_rows(use);
}

/* In larger blocks, only the code can tell the links of a pool's nodes from other dependence. */
static bool chases_pointers(const struct glh_use *use)
{
    bool is_small = use->block_bytes && use->block_bytes <= SMALL_BLOCK_BYTES;
    bool is_chase = use->pattern == GLH_PATTERN_CHASE;
    bool is_through_pointers = use->pattern == GLH_PATTERN_RANDOM && use->shape.origin.is_pointer;
    if (!waits_on_scattered_lines(use))
        return false;
    if (is_small)
        return (is_chase || is_through_pointers) &&
               (use->dram_part < 0 || MAX(use->far_part, use->dram_part) >= 0.5);
    return is_chase && use->shape.chase != GLH_CHASE_OTHER &&
           (glh_use_waits_for_dram(use) ||
            (use->footprint >= BEYOND_CACHES_BYTES && use->dram_part >= 0.25));
}

static void find_pointer_chase(G_GNUC_UNUSED glh_profile *profile, struct glh_finding *finding)
{
    glh_finding_add_uses(finding, chases_pointers);
    finding->is_pooled = finding->use && finding->use->block_bytes > SMALL_BLOCK_BYTES;
    /* An array of indexes, as in union-find, has no nodes to lay out. */
    const struct glh_type *type = finding->object->type;
    if (finding->is_pooled && finding->use->shape.chase == GLH_CHASE_WALK && type &&
        type->kind == GLH_TYPE_SCALAR && type->bytes >= sizeof(int))
        finding->share = 0;
}

static bool reads_at_random(const struct glh_use *use)
{
    return use->pattern == GLH_PATTERN_RANDOM && use->block_bytes > SMALL_BLOCK_BYTES &&
           waits_on_scattered_lines(use) && glh_use_waits_for_dram(use);
}

static enum glh_huge_pages huge_pages_of(const glh_profile *profile)
{
    const char *mode = NULL;
    GLH_EACH (struct glh_metadata, entry, profile->metadata) {
        if (strcmp(entry->key, GLH_META_HUGE_PAGES_ADVISED) == 0 && entry->number)
            return GLH_HUGE_PAGES_MAYBE;
        if (strcmp(entry->key, GLH_META_HUGE_PAGES_MODE) == 0)
            mode = entry->text;
    }
    if (g_strcmp0(mode, "madvise") == 0)
        return GLH_HUGE_PAGES_NOT_ASKED_FOR;
    return g_strcmp0(mode, "never") == 0 ? GLH_HUGE_PAGES_OFF : GLH_HUGE_PAGES_MAYBE;
}

static void find_random_access(glh_profile *profile, struct glh_finding *finding)
{
    glh_finding_add_uses(finding, reads_at_random);
    finding->random_access.huge_pages = huge_pages_of(profile);
}

static void find_remote_memory(glh_profile *profile, struct glh_finding *finding)
{
    const struct glh_numa *numa = finding->object->numa;
    if (!numa || !numa->cause || numa->remote_samples < GLH_FINDING_SAMPLES)
        return;
    finding->line = numa->remote_line;
    finding->share = numa->uncached_cost / profile->total.cost;
}

/* A long run soon hides its first miss, and its samples then gather where its lines start. */
static bool reads_short_runs(const struct glh_use *use)
{
    bool is_short = use->run_bytes ? use->run_bytes <= SHORT_RUN_BYTES
                                   : use->shape.start_unit > 0 && use->line_start_part < 0.75;
    return use->pattern == GLH_PATTERN_RUNS && is_short && waits_on_scattered_lines(use) &&
           glh_use_waits_for_dram(use);
}

static void find_short_runs(G_GNUC_UNUSED glh_profile *profile, struct glh_finding *finding)
{
    glh_finding_add_uses(finding, reads_short_runs);
}

static bool searches_large_table(const struct glh_use *use)
{
    return use->pattern == GLH_PATTERN_SEARCH && use->order != GLH_IN_ORDER &&
           !use->shape.is_prefetched &&
           (use->far_part < 0 ? MIN(use->footprint, use->block_bytes) >= BEYOND_L2_BYTES
                              : use->far_part >= 0.5);
}

static void find_binary_search(G_GNUC_UNUSED glh_profile *profile, struct glh_finding *finding)
{
    glh_finding_add_uses(finding, searches_large_table);
}

static void (*const rules[GLH_FINDING_KIND_COUNT])(glh_profile *, struct glh_finding *) = {
    [GLH_FINDING_HOT_FIELDS] = glh_find_hot_fields,
    [GLH_FINDING_LAYOUT_WALK] = glh_find_layout_walk,
    [GLH_FINDING_CONFLICT] = glh_find_conflict,
    [GLH_FINDING_POINTER_CHASE] = find_pointer_chase,
    [GLH_FINDING_RANDOM_ACCESS] = find_random_access,
    [GLH_FINDING_SHORT_RUNS] = find_short_runs,
    [GLH_FINDING_BINARY_SEARCH] = find_binary_search,
    [GLH_FINDING_FALSE_SHARING] = glh_find_false_sharing,
    [GLH_FINDING_CHURN] = glh_find_churn,
    [GLH_FINDING_REMOTE_MEMORY] = find_remote_memory,
};

double glh_share_of_row(const glh_profile *profile, enum glh_object_kind kind)
{
    GLH_EACH_POINTER (glh_object, object, profile->objects)
        if (object->kind == kind)
            return object->costs.share;
    return 0;
}

static bool is_worth_telling(const glh_profile *profile, const struct glh_finding *finding,
                             double allocator_share)
{
    /* Page faults say nothing of the caches. */
    if (!(finding->share > 0) ||
        (glh_source(profile->source)->counts_faults && finding->kind != GLH_FINDING_CHURN))
        return false;
    /* Contention also slows accesses that no sample catches at it, and a loop's churn can be
     * spread over several objects. */
    bool is_part_of_more =
        finding->kind == GLH_FINDING_FALSE_SHARING ||
        (finding->kind == GLH_FINDING_CHURN && allocator_share >= 2 * GLH_FINDING_SHARE);
    return finding->share >= (is_part_of_more ? GLH_FINDING_SHARE / 2 : GLH_FINDING_SHARE);
}

static int costliest_first(const void *left, const void *right)
{
    return GLH_ORDER(((const struct glh_finding *)right)->share,
                     ((const struct glh_finding *)left)->share);
}

void glh_findings_finish(glh_profile *profile)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct glh_finding));
    struct glh_finding refaulting = glh_find_refaulting(profile);
    /* What is at stake is a part of what the program costs without us. */
    double programs_part = 1 - glh_share_of_row(profile, GLH_OBJECT_GLHEAP);
    double allocator_share =
        glh_ratio(glh_share_of_row(profile, GLH_OBJECT_ALLOCATOR), programs_part);
    GLH_EACH_POINTER (glh_object, object, profile->objects) {
        for (int kind = 0; kind < GLH_FINDING_KIND_COUNT && glh_object_is_data(object); kind++) {
            struct glh_finding finding = {kind, object};
            rules[kind](profile, &finding);
            finding.share = MIN(glh_ratio(finding.share, programs_part), 1);
            if (kind == GLH_FINDING_CHURN && object == refaulting.object &&
                refaulting.share > finding.share)
                finding = refaulting;
            if (is_worth_telling(profile, &finding, allocator_share))
                g_array_append_val(found, finding);
        }
    }
    g_array_sort(found, costliest_first);
    struct glh_findings *findings = GLH_PROFILE_NEW(profile, struct glh_findings);
    GLH_EACH (struct glh_finding, finding, found)
        if (findings->count < GLH_MOST_FINDINGS)
            findings->items[findings->count++] = *finding;
    profile->findings = findings;
}
