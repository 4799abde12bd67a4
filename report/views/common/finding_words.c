#include "report/views/common/finding_words.h"

#include <inttypes.h>

#include "report/analysis/profile/layout.h"
#include "report/views/common/numa_words.h"
#include "report/views/common/phrases.h"
#include "report/views/common/usage_words.h"

#define say g_string_append_printf

struct wording {
    const glh_profile *profile;
    const struct glh_finding *finding;
    const glh_object *object;
    const struct glh_use *use;
    GString *title, *evidence, *change;
};

/* An estimate, to two digits. */
static struct glh_figure roughly(uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    count = (count + unit / 2) / unit * unit;
    return count < 1000000 ? glh_exact(count) : glh_count((double)count);
}

static void say_where_it_lies(const struct wording *w)
{
    const struct glh_use *use = w->use;
    say(w->evidence, " It ranges over %s", glh_size((double)use->footprint).text);
    if (use->far_part >= 0)
        say(w->evidence, "; %s of its accesses missed L1, and DRAM took %s of their cost",
            glh_percent(use->missed_part).text, glh_percent(use->dram_part).text);
    else if (use->dram_part >= 0)
        say(w->evidence, ", and %" PRIu64 " of %" PRIu64 " probes found the object in DRAM",
            w->object->costs.probes_in_dram,
            w->object->costs.probes_in_cache + w->object->costs.probes_in_dram);
    else
        say(w->evidence, "; too few probes were taken to tell where it lay");
    g_autofree char *straddling = glh_describe_straddling(w->object);
    say(w->evidence, ".%s", use->members->len > 1 ? straddling : "");
}

static void advise_on_members(const struct wording *w, const char *used)
{
    const GPtrArray *order = w->finding->hot_fields.order;
    size_t hot_count = w->finding->hot_fields.hot_count;
    uint64_t hot_bytes = w->finding->hot_fields.hot_bytes;
    g_autofree char *hot = glh_list_members(order, hot_count),
                    *all = glh_list_members(order, order->len);
    if (!w->finding->hot_fields.can_split)
        say(w->change, "Put the members that are used together side by side: %s.", all);
    else if (2 * hot_bytes > w->object->type->bytes)
        say(w->change,
            "Give each loop's members an array of their own, starting with %s. Keep them together "
            "in this order: %s.",
            used, all);
    else
        say(w->change, "Move %s (%" PRIu64 " bytes) to an array of %s own. %s: %s.", hot, hot_bytes,
            hot_count > 1 ? "their" : "its",
            w->finding->hot_fields.order_helps ? "Failing that, order the members"
                                               : "Only a split helps; the members, hot ones first",
            all);
}

static void word_hot_fields(const struct wording *w)
{
    const struct glh_type *type = w->object->type;
    size_t loops = w->finding->hot_fields.loops;
    g_autofree char *used = glh_list_members(w->use->members, w->use->members->len);
    g_autofree char *pattern = glh_describe_pattern(w->use);
    say(w->title, "the hot loop%s little of each element of %s", loops > 1 ? "s use" : " uses",
        w->object->label);
    say(w->evidence,
        "The loop (%s) uses only %s: %" PRIu64 " of the %" PRIu64 " bytes of %s, on %" PRIu64
        " of its %" PRIu64 " cache line%s.",
        pattern, used, w->use->used_bytes, type->bytes, type->name, w->use->used_lines,
        w->object->usage->element_lines, glh_plural(w->object->usage->element_lines));
    say_where_it_lies(w);
    if (loops > 1)
        say(w->evidence, " %zu other loop%s few too.", loops - 1, loops > 2 ? "s use" : " uses");
    advise_on_members(w, used);
}

static void word_layout_walk(const struct wording *w)
{
    g_autofree char *pattern = glh_describe_pattern(w->use);
    say(w->title, "%s is walked against its layout", w->object->label);
    say(w->evidence, "The inner loop %s%s, while an outer one moves by %" PRIu64 " bytes",
        w->use->shape.origin.is_pointer ? "goes to another row in each iteration" : "takes ",
        w->use->shape.origin.is_pointer ? "" : pattern, w->use->column_step);
    if (w->finding->lines)
        say(w->evidence, ", so about %s cache lines are fetched before one is used again",
            roughly(w->finding->lines).text);
    say(w->evidence, ".");
    say_where_it_lies(w);
    say(w->change,
        "Interchange the loops, so that the inner one runs over the %s index. If another array "
        "would then suffer, as in a transposition, block both loops in tiles of about 32.",
        glh_type_language(w->object->type)->is_column_major ? "first" : "last");
}

static void word_conflict(const struct wording *w)
{
    const struct glh_finding *finding = w->finding;
    uint64_t stride = w->use->stride, padding = finding->conflict.padding;
    say(w->title, "the lines of %s %s into too few cache sets", w->object->label,
        finding->conflict.level < 0 ? "seem to fall" : "fall");
    if (padding)
        say(w->evidence, "The loop takes a stride of %s bytes, a multiple of %s. ",
            glh_exact(stride).text, glh_exact(stride & -stride).text);
    if (finding->conflict.level >= 0)
        say(w->evidence, "%s of its %s L%d misses would have hit in a fully associative cache.",
            glh_count((double)finding->conflict.conflicts).text,
            glh_count((double)finding->conflict.misses).text, finding->conflict.level + 1);
    else if (w->use->missed_part >= 0)
        say(w->evidence,
            "Its roughly %s lines would fit in the cache, yet %s of its accesses missed L1.",
            roughly(finding->lines).text, glh_percent(w->use->missed_part).text);
    else
        say(w->evidence,
            "Its roughly %s lines would fit in the cache, but share %" PRIu64
            " of the 64 sets of a usual L1. The timer cannot count the misses.",
            roughly(finding->lines).text, 4096 / MIN(stride & -stride, 4096));
    if (finding->conflict.objects > 1)
        say(w->evidence, " The same holds for %zu other object%s.", finding->conflict.objects - 1,
            glh_plural(finding->conflict.objects - 1));
    if (!padding) {
        say(w->change, "Start each array that the loop uses 64 bytes further into a page than the "
                       "one before, or split the loop so that it uses fewer at once.");
        return;
    }
    say(w->change, "Pad each row by %" PRIu64 " bytes", padding);
    const struct glh_type *type = w->object->type;
    if (type && type->bytes && padding % type->bytes == 0)
        say(w->change, " (%" PRIu64 " element%s)", padding / type->bytes,
            glh_plural(padding / type->bytes));
    say(w->change, ", for a stride of %s.", glh_exact(stride + padding).text);
}

static void word_pointer_chase(const struct wording *w)
{
    const struct glh_use *use = w->use;
    bool is_chain = use->pattern == GLH_PATTERN_CHASE, is_pooled = w->finding->is_pooled;
    say(w->title, "the %s %s are scattered, and are reached through pointers",
        is_pooled          ? "nodes in"
        : use->block_bytes ? "small blocks of"
                           : "nodes of",
        w->object->label);
    say(w->evidence, "Each access waits for %s%s. ",
        is_chain ? "the pointer that the one before loaded" : "a pointer from ",
        is_chain ? "" : use->index_source ?: "memory");
    if (is_pooled)
        say(w->evidence, "The nodes lie in blocks of about %s, and",
            glh_size((double)use->block_bytes).text);
    else if (!use->block_bytes)
        say(w->evidence, "They");
    else
        say(w->evidence, "Its %s blocks of about %s",
            glh_count((double)w->object->heap.allocations).text,
            glh_size((double)use->block_bytes).text);
    say(w->evidence, " are visited in no order of their addresses.");
    say_where_it_lies(w);
    if (use->shape.chase == GLH_CHASE_LOOKUP)
        say(w->change,
            "The loop searches, so follow fewer links: use a flat (open-addressed) hash table, or "
            "a B-tree if order matters. If these are hash chains, more buckets shorten them.");
    else if (is_pooled)
        say(w->change, "Lay the nodes out in the order in which they are visited, or walk an array "
                       "of them in place of the links.");
    else
        say(w->change,
            "Keep the elements in one array, or take them from an arena, in the order in which "
            "they are visited.%s",
            is_chain && use->shape.chase != GLH_CHASE_WALK
                ? " For look-ups, use a flat hash table or a B-tree."
                : "");
}

static void word_short_runs(const struct wording *w)
{
    const struct glh_use *use = w->use;
    say(w->title, "%s is read in short runs, each from a random place", w->object->label);
    say(w->evidence, "The inner loop streams, but each run starts at a scattered address");
    if (use->index_source)
        say(w->evidence, ", which comes from %s", use->index_source);
    say(w->evidence, ", so the hardware cannot prefetch its first lines.");
    if (use->run_bytes)
        say(w->evidence, " A run has about %s bytes.", roughly(use->run_bytes).text);
    say_where_it_lies(w);
    say(w->change,
        "Prefetch the next runs: in the outer loop, find where the run about 8 ahead starts, "
        "and prefetch its first two cache lines (%s).",
        glh_type_language(w->object->type)->prefetch);
}

static void word_binary_search(const struct wording *w)
{
    say(w->title, "%s is too large for a binary search", w->object->label);
    say(w->evidence,
        "The loop halves a range, so each step waits for a cache line far from the last.");
    say_where_it_lies(w);
    say(w->change,
        "Search a smaller index first, such as every 32nd key in an array of its own, and then "
        "only that part of the table. Or store the keys in a search layout (Eytzinger order, or a "
        "B-tree).");
}

static void word_random_access(const struct wording *w)
{
    const struct glh_use *use = w->use;
    say(w->title, "%s is read at random%s", w->object->label,
        use->dram_part < 0 ? ", and is too large for the caches" : " from DRAM");
    say(w->evidence, "The addresses are scattered, and none depends on an earlier one's data");
    if (use->index_source)
        say(w->evidence, ": they come from %s", use->index_source);
    say(w->evidence, ".");
    say_where_it_lies(w);
    say(w->change, "%s about 16 iterations ahead, and prefetch the element (%s)%s.",
        use->shape.origin.instruction ? "Load the index" : "Work out the index",
        glh_type_language(w->object->type)->prefetch,
        use->used_lines > 1 ? ", once for each cache line used" : "");
    if (w->finding->random_access.huge_pages == GLH_HUGE_PAGES_NOT_ASKED_FOR)
        say(w->change, " It has no huge pages: align it to 2 MiB, and call madvise(MADV_HUGEPAGE) "
                       "before its first use.");
    if (w->finding->random_access.huge_pages == GLH_HUGE_PAGES_OFF)
        say(w->change, " It has no huge pages, which this machine has turned off in "
                       "/sys/kernel/mm/transparent_hugepage/enabled.");
}

/* "workers[1].bytes" */
static char *name_side(const struct wording *w, int side)
{
    const struct glh_access_row *row = w->finding->sharing.conflict->sides[side].access_row;
    const uint64_t *elements = w->finding->sharing.elements;
    if (elements[0] == elements[1])
        return glh_access_row_name(row);
    const struct glh_language *language = glh_type_language(w->object->type);
    GString *name = g_string_new(w->object->name);
    language->append_indexes(name, &elements[side], 1);
    if (row->field)
        say(name, "%s%s", language->member, row->field->name);
    return g_string_free(name, false);
}

static void say_side(const struct wording *w, int index)
{
    const struct glh_contender *side = &w->finding->sharing.conflict->sides[index];
    g_autofree char *name = name_side(w, index), *place = glh_place(side->access_row->line);
    say(w->evidence, "%s %s (byte %" PRIu32 " of the line) at %s",
        side->writes ? "writes" : "reads", name, side->byte_in_line, place);
}

static const char *party_of(const struct wording *w)
{
    return w->object->sharing.is_of_processes ? "process" : "thread";
}

static void advise_on_neighbours(const struct wording *w)
{
    uint64_t line = w->profile->line_bytes, bytes = w->finding->sharing.element_bytes;
    uint64_t padded = glh_lines_in(bytes, line) * line;
    const char *name = w->object->label;
    g_autofree char *own = name_side(w, 0), *other = name_side(w, 1);
    switch (w->finding->sharing.neighbours) {
    case GLH_NEIGHBOURS_NAMED:
        say(w->change,
            "Put %s and %s on separate cache lines: align each to %" PRIu64
            " bytes (alignas, or aligned_alloc).",
            own, other, line);
        break;
    case GLH_NEIGHBOURS_ELEMENTS:
        if (padded > bytes)
            say(w->change,
                "Pad each element of %s from %" PRIu64 " to %" PRIu64 " bytes, and align", name,
                bytes, padded);
        else
            say(w->change, "The elements of %s fill whole lines already, so align", name);
        say(w->change, " the array to %" PRIu64 " bytes (%s).", line,
            w->object->kind == GLH_OBJECT_MMAP ? "a mapping starts on a page"
            : w->object->heap.allocations ? "aligned_alloc; malloc does not heed the type's alignas"
                                          : "alignas");
        break;
    case GLH_NEIGHBOURS_INTERLEAVED:
        say(w->change,
            "Give each %s a contiguous range of %s, of whole cache lines, in place "
            "of elements that alternate with another %s's.",
            party_of(w), name, party_of(w));
        break;
    case GLH_NEIGHBOURS_BLOCKS:
        say(w->change,
            "The two lie in neighbouring blocks. Give each block of %s lines of its own: "
            "aligned_alloc(%" PRIu64 ", %" PRIu64 ").",
            name, line, MAX(padded, line));
        break;
    case GLH_NEIGHBOURS_UNTYPED:
        say(w->change,
            "Give each %s's part of %s a cache line of its own: pad it and align it to %" PRIu64
            " bytes. Or let each %s work in a local variable and store the result once.",
            party_of(w), own, line, party_of(w));
    }
}

static void word_false_sharing(const struct wording *w)
{
    const struct glh_sharing *sharing = &w->object->sharing;
    say(w->title, "%s contend for a cache line of %s, but not for its bytes",
        sharing->is_of_processes ? "processes" : "threads", w->object->label);
    say(w->evidence, "One %s ", party_of(w));
    say_side(w, 0);
    say(w->evidence, " while another ");
    say_side(w, 1);
    say(w->evidence,
        ". %" PRIu64 " of the object's %" PRIu64 " samples %s, on %" PRIu64 " line%s.%s",
        sharing->samples, w->object->costs.samples,
        sharing->by_hitm ? "found the line modified by another core" : "were contended",
        sharing->cache_lines, glh_plural(sharing->cache_lines),
        sharing->on_one_cpu ? " They mostly took turns on one CPU, where this costs little." : "");
    advise_on_neighbours(w);
}

/* glibc maps any block above its threshold afresh, and lets that be raised only so far. */
static void advise_on_thresholds(const struct wording *w)
{
    enum { HIGHEST_MMAP_THRESHOLD = 32 << 20 };
    uint64_t trim =
        UINT64_C(1) << g_bit_storage(MIN(w->profile->heap.peak_bytes, UINT64_C(1) << 60) * 2);
    say(w->change,
        " Or have glibc keep the pages, by raising its trim and mmap thresholds: run with "
        "MALLOC_TRIM_THRESHOLD_=%" PRIu64,
        trim);
    if (w->finding->churn.largest_block < HIGHEST_MMAP_THRESHOLD - w->profile->page_bytes)
        say(w->change, " MALLOC_MMAP_THRESHOLD_=%d.", HIGHEST_MMAP_THRESHOLD);
    else
        say(w->change, " MALLOC_MMAP_MAX_=0.");
}

static void say_cost_of_churn(const struct wording *w)
{
    const struct glh_finding *finding = w->finding;
    if (!finding->churn.faults) {
        say(w->evidence, "%" PRIu64 " samples fell in the allocator as it served them.",
            w->object->allocator_samples);
        return;
    }
    say(w->evidence, "Its pages");
    if (finding->churn.objects > 1)
        say(w->evidence, ", and those of %zu more such object%s (`glheap heap` lists them),",
            finding->churn.objects - 1, glh_plural(finding->churn.objects - 1));
    say(w->evidence,
        " go back to the kernel and are faulted in anew: about %.0f%% of the run's %s "
        "faults, with %s of CPU time in the kernel.",
        100 * glh_ratio((double)finding->churn.faults, (double)w->profile->page_faults),
        glh_count((double)w->profile->page_faults).text,
        glh_seconds((double)w->profile->system_ns / 1e9).text);
}

static void word_churn(const struct wording *w)
{
    const struct glh_heap_counts *heap = &w->object->heap;
    uint64_t reallocations = heap->allocations_from[GLH_FROM_REALLOC];
    bool is_reallocated = reallocations > heap->allocations / 2;
    say(w->title, "%s is %s again and again", w->object->label,
        is_reallocated ? "reallocated" : "allocated and freed");
    say(w->evidence, "%s allocations", glh_count((double)heap->allocations).text);
    if (reallocations)
        say(w->evidence, ", %s of them by realloc,", glh_count((double)reallocations).text);
    say(w->evidence, " took %s in all, but held at most %s. ", glh_size((double)heap->bytes).text,
        glh_size((double)heap->peak_bytes).text);
    say_cost_of_churn(w);
    if (w->finding->churn.grows)
        say(w->change,
            "Reserve the full size at once (the largest block had %s)%s, and keep the block for "
            "its next use.",
            glh_size((double)heap->largest_block).text,
            is_reallocated ? " or grow by doubling" : "");
    else
        say(w->change, "Reuse the blocks: allocate once outside the loop, or keep freed ones in a "
                       "free list or an arena.");
    if (w->finding->churn.faults && w->object->kind == GLH_OBJECT_HEAP)
        advise_on_thresholds(w);
}

static void word_remote_memory(const struct wording *w)
{
    glh_word_remote_memory(w->object, w->title, w->evidence, w->change);
}

static const struct {
    const char *key;
    void (*word)(const struct wording *w);
} kinds[GLH_FINDING_KIND_COUNT] = {
    [GLH_FINDING_HOT_FIELDS] = {"hot-fields", word_hot_fields},
    [GLH_FINDING_LAYOUT_WALK] = {"layout-walk", word_layout_walk},
    [GLH_FINDING_CONFLICT] = {"conflict", word_conflict},
    [GLH_FINDING_POINTER_CHASE] = {"pointer-chase", word_pointer_chase},
    [GLH_FINDING_RANDOM_ACCESS] = {"random-access", word_random_access},
    [GLH_FINDING_SHORT_RUNS] = {"short-runs", word_short_runs},
    [GLH_FINDING_BINARY_SEARCH] = {"binary-search", word_binary_search},
    [GLH_FINDING_FALSE_SHARING] = {"false-sharing", word_false_sharing},
    [GLH_FINDING_CHURN] = {"churn", word_churn},
    [GLH_FINDING_REMOTE_MEMORY] = {"remote-memory", word_remote_memory},
};

glh_finding_words glh_word_finding(const glh_profile *profile, const struct glh_finding *finding)
{
    glh_finding_words words = {kinds[finding->kind].key, g_string_new(NULL), g_string_new(NULL),
                               g_string_new(NULL)};
    kinds[finding->kind].word(&(struct wording){profile, finding, finding->object, finding->use,
                                                words.title, words.evidence, words.change});
    return words;
}

void glh_finding_words_clear(glh_finding_words *words)
{
    g_string_free(words->title, true);
    g_string_free(words->evidence, true);
    g_string_free(words->change, true);
}

char *glh_finding_command(const glh_profile *profile, const struct glh_finding *finding)
{
    if (!finding->wants_simulation)
        return NULL;
    g_autofree char *program = glh_shell_word(profile->program ?: "PROGRAM");
    return g_strconcat("glheap sim --explain -- ", profile->command ?: program, NULL);
}

/* Kernel time is no part of the cost, so faults are weighed against all CPU time. */
const char *glh_finding_whole(const glh_profile *profile, const struct glh_finding *finding)
{
    bool is_noticeable = glh_share_of_row(profile, GLH_OBJECT_GLHEAP) >= 0.05;
    g_autofree char *whole = g_strconcat(finding->churn.faults ? "CPU time" : profile->measure,
                                         is_noticeable ? " without glheap's own" : "", NULL);
    return g_intern_string(whole);
}

static void say_costliest(GString *text, const glh_profile *profile)
{
    GLH_EACH_POINTER (const glh_object, object, profile->objects) {
        if (!glh_object_is_data(object) || object->costs.cost <= 0)
            continue;
        g_autofree char *word = glh_shell_word(object->label);
        say(text, " The costliest object is %s, with %s", object->label,
            glh_percent(object->costs.share).text);
        if (object->usage) {
            g_autofree char *pattern = glh_describe_pattern(object->usage->uses->pdata[0]);
            say(text, " (%s)", pattern);
        }
        say(text, ": `glheap report --object=%s` shows it.", word);
        return;
    }
}

char *glh_word_no_finding(const glh_profile *profile)
{
    const struct glh_source_traits *source = glh_source(profile->source);
    GString *text = g_string_new("No rule matched, which does not clear the program. The rules "
                                 "look for a tenth of the cost in: ");
    for (int kind = 0; kind < GLH_FINDING_KIND_COUNT; kind++) {
        bool is_blind = (source->counts_faults && kind != GLH_FINDING_CHURN) ||
                        (source->is_simulated && kind == GLH_FINDING_FALSE_SHARING) ||
                        (!profile->heap.allocations && kind == GLH_FINDING_CHURN);
        if (!is_blind)
            say(text, "%s, ", kinds[kind].key);
    }
    g_string_truncate(text, text->len - 2);
    say(text, ".");
    if (!profile->is_exact && profile->total.samples < 2 * GLH_FEW_SAMPLES)
        say(text, " Most need more samples than this run has.");
    say_costliest(text, profile);
    return g_string_free(text, false);
}
