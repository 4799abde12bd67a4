/* Cachegrind's format, events by line, and Callgrind's, which adds the calls between functions. */
#include <math.h>

#include "report/views/export/events.h"
#include "report/views/export/export.h"

/* Inlined code counts for the function that it lies in. All names are interned. */
struct function {
    const char *module, *file, *name;
};

/* A line's own events, or all those of its calls to one function. */
struct row {
    struct row_key {
        struct function function, callee;
        const char *file;
        uint64_t line;
    } key;
    uint32_t callee_line;
    uint64_t calls;
    struct glh_event_counts counts;
};

typedef struct table {
    glh_event_list events;
    GPtrArray *rows;
    GHashTable *index;
    struct glh_event_counts total;
} table;

static guint hash_key(const void *pointer)
{
    const struct row_key *key = pointer;
    return (g_direct_hash(key->function.name) * 31 + g_direct_hash(key->callee.name)) * 31 +
           key->line;
}

static gboolean is_same_key(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct row_key)) == 0;
}

static void clear_table(table *self)
{
    g_hash_table_unref(self->index);
    g_ptr_array_unref(self->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table, clear_table)

static struct function function_at(const struct glh_location *at)
{
    while (at->caller)
        at = at->caller;
    return (struct function){at->module, at->file, at->function};
}

static struct row *find_row(table *self, const struct glh_location *at,
                            const struct glh_location *callee)
{
    struct row_key key = {function_at(at), .file = at->file, .line = at->line};
    if (callee)
        key.callee = function_at(callee);
    struct row *row = g_hash_table_lookup(self->index, &key);
    if (!row) {
        row = g_new0(struct row, 1);
        row->key = key;
        row->callee_line = callee ? callee->line : 0;
        g_ptr_array_add(self->rows, row);
        g_hash_table_add(self->index, row);
    }
    return row;
}

static void add_counts(struct glh_event_counts *sum, const struct glh_event_counts *counts,
                       double fraction)
{
    for (size_t i = 0; i < GLH_MAX_EVENTS; i++)
        sum->of[i] += counts->of[i] * fraction;
}

static void add_own(table *self, const struct glh_location *at, struct glh_event_counts counts)
{
    add_counts(&find_row(self, at, NULL)->counts, &counts, 1);
    add_counts(&self->total, &counts, 1);
}

static table tabulate_lines(const glh_profile *profile, bool with_objects)
{
    table self = {glh_event_list_of(profile, with_objects), g_ptr_array_new_with_free_func(g_free),
                  g_hash_table_new(hash_key, is_same_key)};
    GLH_EACH_POINTER (struct glh_access_row, access_row, profile->access_rows)
        add_own(&self, access_row->code, glh_events_of_access_row(&self.events, access_row));
    if (profile->simulation && profile->simulation->has_instructions)
        GLH_EACH_POINTER (struct glh_sim_code, code, profile->simulation->code)
            add_own(&self, code->location, glh_events_of_code(&self.events, code));
    return self;
}

static void add_counted_calls(table *self, const glh_simulation *simulation)
{
    GLH_EACH_POINTER (struct glh_sim_call, call, simulation->calls) {
        struct row *row = find_row(self, call->site, call->callee);
        struct glh_event_counts counts = glh_events_of_call(&self->events, call);
        add_counts(&row->counts, &counts, 1);
        row->calls += call->calls;
    }
}

/* A stack tells what lay under a call but not how often it was made, so samples stand in for that.
 * Only the outermost call to a function gets the events, or recursion would count them again. */
static void add_sampled_calls(table *self, const struct glh_call_path *path, GPtrArray *called)
{
    const struct glh_access_row *access_row = path->access_row;
    struct glh_event_counts counts = glh_events_of_access_row(&self->events, access_row);
    g_ptr_array_set_size(called, 0);
    for (const struct glh_stack *stack = path->callers; stack; stack = stack->inner) {
        struct row *row =
            find_row(self, stack->call, stack->inner ? stack->inner->call : access_row->code);
        row->calls += path->samples;
        if (!g_ptr_array_find(called, row->key.callee.name, NULL) && path->cost > 0)
            add_counts(&row->counts, &counts, path->cost / access_row->costs.cost);
        g_ptr_array_add(called, (void *)row->key.callee.name);
    }
}

static int compare_functions(const struct function *a, const struct function *b)
{
    int order = g_strcmp0(a->module, b->module);
    order = order ? order : g_strcmp0(a->name, b->name);
    return order ? order : g_strcmp0(a->file, b->file);
}

static int compare_rows(const void *left, const void *right)
{
    const struct row_key *a = *(struct row_key *const *)left, *b = *(struct row_key *const *)right;
    int order = compare_functions(&a->function, &b->function);
    order = order ? order : g_strcmp0(a->file, b->file);
    return order ? order : GLH_ORDER(a->line, b->line);
}

static void write_counts(const table *self, const struct glh_event_counts *counts, GString *out)
{
    for (size_t i = 0; i < self->events.count; i++)
        g_string_append_printf(out, " %lld", llround(counts->of[i]));
    g_string_append_c(out, '\n');
}

static void write_row(const table *self, const struct row *row, GString *out)
{
    g_string_append_printf(out, "%u", (unsigned)row->key.line);
    write_counts(self, &row->counts, out);
}

static void write_events(const table *self, GString *out)
{
    g_string_append(out, "events:");
    for (size_t i = 0; i < self->events.count; i++)
        g_string_append_printf(out, " %s", self->events.events[i].name);
    g_string_append_c(out, '\n');
}

static void write_name(const char *key, const char *name, GString *out)
{
    glh_export_append(g_string_append(out, key), name, "");
    g_string_append_c(out, '\n');
}

bool glh_export_cachegrind(const glh_profile *profile, GString *out, GError **error)
{
    if (!glh_export_needs_costs(profile, error))
        return false;
    g_auto(table) self = tabulate_lines(profile, false);
    g_ptr_array_sort(self.rows, compare_rows);
    glh_export_valgrind_heading(profile, out);
    write_events(&self, out);
    const struct row_key *last = NULL;
    GLH_EACH_POINTER (struct row, row, self.rows) {
        if (!last || row->key.file != last->file || row->key.function.name != last->function.name) {
            write_name("fl=", row->key.file, out);
            write_name("fn=", row->key.function.name, out);
        }
        write_row(&self, row, out);
        last = &row->key;
    }
    write_counts(&self, &self.total, g_string_append(out, "summary:"));
    return true;
}

/* Callgrind gives a name once and its number after that, for each kind of name. */
struct numbering {
    GHashTable *modules, *files, *functions;
};

static void write_numbered(GHashTable *numbers, const char *key, const char *name, GString *out)
{
    bool is_new = !g_hash_table_contains(numbers, name);
    if (is_new)
        g_hash_table_insert(numbers, (void *)name,
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    g_string_append_printf(out, "%s=(%u)", key,
                           GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)));
    if (is_new)
        write_name(" ", name, out);
    else
        g_string_append_c(out, '\n');
}

static void write_positions(const struct numbering *numbers, const struct row *row,
                            const struct row_key *last, GString *out)
{
    const struct row_key *key = &row->key;
    bool is_new = !last || compare_functions(&key->function, &last->function) != 0;
    if (is_new) {
        write_numbered(numbers->modules, "\nob", key->function.module, out);
        write_numbered(numbers->files, "fl", key->function.file, out);
        write_numbered(numbers->functions, "fn", key->function.name, out);
    }
    if (key->file != (is_new ? key->function.file : last->file))
        write_numbered(numbers->files, "fi", key->file, out);
    if (key->callee.name) {
        write_numbered(numbers->modules, "cob", key->callee.module, out);
        write_numbered(numbers->files, "cfi", key->callee.file, out);
        write_numbered(numbers->functions, "cfn", key->callee.name, out);
        /* Readers would take the events of no calls for the line's own. */
        g_string_append_printf(out, "calls=%" G_GUINT64_FORMAT " %u\n", MAX(row->calls, 1),
                               row->callee_line);
    }
}

static void write_callgrind(const table *self, GString *out)
{
    g_string_append(out, "# callgrind format\nversion: 1\ncreator: glheap " GLH_VERSION "\n");
    glh_export_valgrind_heading(self->events.profile, out);
    g_string_append(out, "positions: line\n");
    for (size_t i = 0; i < self->events.count; i++) {
        g_string_append_printf(out, "event: %s", self->events.events[i].name);
        write_name(" : ", self->events.events[i].meaning, out);
    }
    write_events(self, out);
    write_counts(self, &self->total, g_string_append(out, "summary:"));

    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    const struct row_key *last = NULL;
    GLH_EACH_POINTER (struct row, row, self->rows) {
        write_positions(&(struct numbering){modules, files, functions}, row, last, out);
        write_row(self, row, out);
        last = &row->key;
    }
    write_counts(self, &self->total, g_string_append(out, "\ntotals:"));
}

bool glh_export_callgrind(const glh_profile *profile, GString *out, GError **error)
{
    if (!glh_export_needs_costs(profile, error))
        return false;
    /* Counted calls are not split by object. */
    bool has_calls = profile->simulation && profile->simulation->has_calls;
    g_auto(table) self = tabulate_lines(profile, !has_calls);
    g_autoptr(GPtrArray) called = g_ptr_array_new();
    if (has_calls)
        add_counted_calls(&self, profile->simulation);
    else
        GLH_EACH_POINTER (struct glh_call_path, path, profile->paths)
            add_sampled_calls(&self, path, called);
    g_ptr_array_sort(self.rows, compare_rows);
    write_callgrind(&self, out);
    return true;
}
