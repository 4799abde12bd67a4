#include "report/analysis/build/leaks.h"

#include <inttypes.h>
#include <string.h>

#include "report/analysis/build/builder.h"

struct row {
    struct glh_leak_source *source, *holder;
    enum glh_leak_kind kind;
    struct glh_leak_total total;
};

static void add_total(struct glh_leak_total *sum, struct glh_leak_total more)
{
    sum->bytes += more.bytes;
    sum->blocks += more.blocks;
}

static struct glh_leak_scan *new_scan(glh_profile *profile)
{
    struct glh_leak_scan *scan = GLH_PROFILE_NEW(profile, struct glh_leak_scan);
    scan->sources = glh_profile_pointers(profile);
    scan->suppressions = glh_profile_pointers(profile);
    g_ptr_array_set_free_func(scan->suppressions, (GDestroyNotify)glh_suppression_free);
    scan->unscanned = glh_profile_array(profile, sizeof(struct glh_unscanned));
    scan->by_stack = glh_profile_index(profile, sizeof(struct glh_leak_source));
    scan->rows = glh_profile_index(profile, sizeof(struct row));
    scan->states =
        glh_profile_keep(profile, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    return scan;
}

static struct glh_leak_source *source_of(struct glh_part *part, uint64_t id)
{
    const struct glh_part_owner *owner = glh_part_owner(part, (uint32_t)id);
    struct glh_leak_source *source = glh_index_get(part->profile->leak_scan->by_stack,
                                                   GLH_KEY(owner->object, owner->stack->stack));
    source->object = owner->object;
    source->stack = owner->stack->stack;
    source->origin = owner->origin;
    return source;
}

static void add_rows(struct glh_part *part, const struct glh_count_table *table)
{
    int owner = glh_table_column(table, "owner"), kinds = glh_table_column(table, "kind");
    int holders = glh_table_column(table, "holder"), bytes = glh_table_column(table, "bytes");
    int blocks = glh_table_column(table, "blocks");
    for (size_t i = 0; i < table->row_count; i++) {
        uint64_t kind = glh_table_cell(table, i, kinds), id = glh_table_cell(table, i, holders);
        if (kind >= GLH_LEAK_KIND_COUNT)
            continue;
        struct glh_leak_source *source = source_of(part, glh_table_cell(table, i, owner));
        struct glh_leak_source *holder = id ? source_of(part, id) : NULL;
        struct row *row =
            glh_index_get(part->profile->leak_scan->rows, GLH_KEY(source, holder, kind));
        *row = (struct row){source, holder, kind, row->total};
        add_total(&row->total, (struct glh_leak_total){glh_table_cell(table, i, bytes),
                                                       glh_table_cell(table, i, blocks)});
    }
}

void glh_leaks_add(struct glh_part *part)
{
    glh_profile *profile = part->profile;
    uint64_t state = glh_recording_number(part->recording, GLH_META_SCAN_STATE);
    if (state == GLH_SCAN_NOT_ASKED)
        return;
    struct glh_leak_scan *scan = profile->leak_scan = profile->leak_scan ?: new_scan(profile);
    g_hash_table_insert(scan->states, part->process,
                        GUINT_TO_POINTER(MIN(state, GLH_SCAN_STATE_COUNT)));
    scan->loose_threads += glh_recording_number(part->recording, GLH_META_LOOSE_THREADS);
    const struct glh_count_table *table = glh_recording_table(part->recording, GLH_TABLE_LEAKS);
    if (table && glh_recording_number(part->recording, GLH_META_LEAKS_SCANNED))
        add_rows(part, table);
}

/* LeakSanitizer's stacks begin with the allocating function, which ours leave out. */
static void find_suppressions(struct glh_leak_scan *scan)
{
    static const struct glh_location allocators[GLH_FROM_STACK + 1] = {
        [GLH_FROM_MALLOC] = {"malloc"},
        [GLH_FROM_CALLOC] = {"calloc"},
        [GLH_FROM_REALLOC] = {"realloc"}};
    g_autoptr(glh_suppression_index) index = glh_suppression_index_new(scan->suppressions);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    GLH_EACH_POINTER (struct glh_leak_source, source, scan->by_stack->records) {
        g_ptr_array_set_size(frames, 0);
        glh_stack_expand(&allocators[source->origin], source->stack, frames);
        for (guint i = 0; i < frames->len && !source->suppression; i++)
            source->suppression = glh_suppression_find(index, frames->pdata[i]);
    }
}

static void clear_totals(glh_profile *profile)
{
    struct glh_leak_scan *scan = profile->leak_scan;
    memset(profile->leaks, 0, sizeof profile->leaks);
    scan->suppressed = (struct glh_leak_total){0};
    g_ptr_array_set_size(scan->sources, 0);
    GLH_EACH_POINTER (glh_suppression, suppression, scan->suppressions)
        suppression->bytes = suppression->blocks = 0;
    GLH_EACH_POINTER (struct glh_leak_source, source, scan->by_stack->records) {
        memset(source->totals, 0, sizeof source->totals);
        memset(source->object->leaks, 0, sizeof source->object->leaks);
        source->held = (struct glh_leak_total){0};
    }
}

/* What only a suppressed block leads to is suppressed with it. */
static void count_row(glh_profile *profile, const struct row *row)
{
    glh_suppression *suppression = row->source->suppression
                                       ?: row->holder ? row->holder->suppression
                                                      : NULL;
    if (suppression && row->kind != GLH_LEAK_REACHABLE) {
        suppression->bytes += row->total.bytes;
        suppression->blocks += row->total.blocks;
        add_total(&profile->leak_scan->suppressed, row->total);
        return;
    }
    add_total(&row->source->totals[row->kind], row->total);
    add_total(&row->source->object->leaks[row->kind], row->total);
    add_total(&profile->leaks[row->kind], row->total);
    if (row->holder)
        add_total(&row->holder->held, row->total);
}

/* Mending a lost block also mends all that it holds. */
static int compare_sources(const void *left_pointer, const void *right_pointer)
{
    const struct glh_leak_source *left = *(struct glh_leak_source *const *)left_pointer;
    const struct glh_leak_source *right = *(struct glh_leak_source *const *)right_pointer;
    return GLH_ORDER(right->totals[GLH_LEAK_LOST].bytes + right->held.bytes,
                     left->totals[GLH_LEAK_LOST].bytes + left->held.bytes)
               ?: GLH_ORDER(right->totals[GLH_LEAK_LOST].blocks, left->totals[GLH_LEAK_LOST].blocks)
               ?: GLH_ORDER(right->totals[GLH_LEAK_INDIRECT].bytes, left->totals[GLH_LEAK_INDIRECT].bytes)
               ?: GLH_ORDER(right->totals[GLH_LEAK_POSSIBLE].bytes, left->totals[GLH_LEAK_POSSIBLE].bytes);
}

static void count(glh_profile *profile)
{
    struct glh_leak_scan *scan = profile->leak_scan;
    clear_totals(profile);
    if (scan->suppressions->len)
        find_suppressions(scan);
    GLH_EACH_POINTER (const struct row, row, scan->rows->records)
        count_row(profile, row);
    GLH_EACH_POINTER (struct glh_leak_source, source, scan->by_stack->records)
        if (glh_leaked(source->totals).blocks || source->totals[GLH_LEAK_POSSIBLE].blocks)
            g_ptr_array_add(scan->sources, source);
    g_ptr_array_sort(scan->sources, compare_sources);
}

void glh_leaks_suppress(glh_profile *profile, const GPtrArray *patterns)
{
    if (!profile->leak_scan || !patterns->len)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GLH_EACH_POINTER (const glh_suppression, suppression, profile->leak_scan->suppressions)
        g_hash_table_add(seen, suppression->pattern);
    GLH_EACH_POINTER (char, pattern, patterns)
        if (g_hash_table_add(seen, pattern))
            g_ptr_array_add(profile->leak_scan->suppressions, glh_suppression_new(pattern));
    count(profile);
}

char *glh_unscanned_text(const struct glh_unscanned *unscanned)
{
    static const char *const causes[GLH_SCAN_STATE_COUNT + 1] = {
        [GLH_SCAN_NOT_ASKED] = "it was recorded without --leaks",
        [GLH_SCAN_DUE] = "it crashed, was killed, or ended without calling exit",
        [GLH_SCAN_EXEC] = "it replaced itself by exec",
        [GLH_SCAN_EXEC_IN_CHILD] = "it replaced itself by exec",
        [GLH_SCAN_CONFINED] = "it forbade what the scan needs, as a seccomp filter can",
        [GLH_SCAN_OWN_MALLOC] =
            "it has a malloc of its own; link the allocator as a shared library",
        [GLH_SCAN_SIMULATED] = "it ran under the simulator; use `glheap record --leaks`",
        [GLH_SCAN_NO_PROC] =
            "it could not open /proc at exit: that is not mounted, or no descriptor was free",
        [GLH_SCAN_NO_MEMORY] =
            "there was no memory for the scan, which needs up to 40 bytes a block",
        [GLH_SCAN_NO_ROOM] = "its recording was full; raise --max-size",
        [GLH_SCAN_STATE_COUNT] = "of a cause that only a newer glheap can name",
    };
    const struct glh_process *process = unscanned->process;
    g_autofree char *name = g_path_get_basename(process->program ?: process->path);
    bool is_running = unscanned->state == GLH_SCAN_DUE && process->being_written;
    return g_strdup_printf("%s (process %" PRIu64 ") was not %sscanned for leaks, because %s", name,
                           process->pid, unscanned->state == GLH_SCAN_NO_ROOM ? "wholly " : "",
                           is_running ? "it is still running" : causes[unscanned->state]);
}

static void find_unscanned(glh_profile *profile)
{
    struct glh_leak_scan *scan = profile->leak_scan;
    guint place = 0;
    GLH_EACH (const struct glh_process, process, profile->processes) {
        enum glh_scan_state state = GPOINTER_TO_UINT(g_hash_table_lookup(scan->states, process));
        if (state == GLH_SCAN_DONE)
            continue;
        struct glh_unscanned unscanned = {
            process, state,
            (state == GLH_SCAN_EXEC_IN_CHILD && profile->leaks_scanned) ||
                (state == GLH_SCAN_EXEC && process->has_successor)};
        g_array_append_val(scan->unscanned, unscanned);
        g_autofree char *text = glh_unscanned_text(&unscanned);
        /* First, since it says more of leaks than any other gap. */
        struct glh_gap gap = {"leak-scan", GLH_HIDES_LEAKS, process, false,
                              glh_profile_text(profile, "%s", text)};
        if (unscanned.is_excused)
            glh_profile_warn(profile, "note", "%s.", text);
        else
            g_array_insert_vals(profile->gaps, place++, &gap, 1);
    }
}

void glh_leaks_finish(glh_profile *profile)
{
    if (!profile->leak_scan)
        return;
    if (profile->leak_scan->loose_threads)
        glh_profile_warn(profile, "leak-scan",
                         "%" PRIu64 " of the threads did not stop for the leak scan, so a block "
                         "that only they were using may be called lost. Join them before exit.",
                         profile->leak_scan->loose_threads);
    find_unscanned(profile);
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    GLH_EACH (const struct glh_metadata, entry, profile->metadata)
        if (entry->text && g_str_has_prefix(entry->key, GLH_META_SUPPRESSION_PREFIX))
            g_ptr_array_add(patterns, (char *)entry->text);
    if (patterns->len)
        glh_leaks_suppress(profile, patterns);
    else
        count(profile);
}
