#include "import/valgrind/sentences.h"

#include <fnmatch.h>
#include <string.h>

#include "util/each.h"

#define NUMBER "([0-9,]+)"
#define ADDRESS "(0x[0-9A-Fa-f]+)"

glh_checker_log *glh_checker_log_new(void)
{
    glh_checker_log *log = g_new0(glh_checker_log, 1);
    log->errors = g_ptr_array_new_with_free_func(g_free);
    log->thread_starts = g_ptr_array_new();
    log->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return log;
}

void glh_checker_log_free(glh_checker_log *log)
{
    g_ptr_array_unref(log->errors);
    g_ptr_array_unref(log->thread_starts);
    g_ptr_array_unref(log->arrays);
    g_free(log);
}

GArray *glh_log_array(glh_checker_log *log, size_t element_bytes)
{
    GArray *array = g_array_new(false, true, element_bytes);
    g_ptr_array_add(log->arrays, array);
    return array;
}

enum { MOST_GROUPS = 5 };

struct match {
    const char *groups[MOST_GROUPS]; /* interned; "" for one that took no part */
};

/* `pattern` is a static string. */
static bool matches(const char *text, const char *pattern, struct match *match)
{
    static GHashTable *compiled;
    compiled = compiled ? compiled : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (char *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) info = NULL;
    if (!g_regex_match(g_hash_table_lookup(compiled, pattern), text, 0, &info))
        return false;
    for (int i = 0; i < MOST_GROUPS; i++) {
        g_autofree char *group = g_match_info_fetch(info, i + 1);
        match->groups[i] = g_intern_string(group ? group : "");
    }
    return true;
}

/* Hexadecimal, or decimal with commas. Sums of two cannot overflow. */
static int64_t number(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    g_autofree char *digits = g_strjoinv("", parts);
    uint64_t value = g_ascii_strtoull(digits, NULL, g_str_has_prefix(text, "0x") ? 16 : 10);
    return (int64_t)MIN(value, INT64_MAX / 4);
}

static void set_address(struct glh_log_address *data, const char *text)
{
    data->address = g_ascii_strtoull(text, NULL, 16);
    data->is_known = true;
}

static bool read_address(struct glh_log_address *data, const struct glh_log_note *note)
{
    struct match m;
    if (matches(note->text, "^(?:Address|Location) " ADDRESS " is ", &m))
        set_address(data, m.groups[0]);
    if (matches(note->text,
                " is " NUMBER
                " bytes? (inside|after|before) a (?:recently re-allocated )?.* of size " NUMBER
                " (alloc'd|free'd|client-defined)",
                &m)) {
        int64_t distance = number(m.groups[0]), bytes = number(m.groups[2]);
        data->region = GLH_IN_BLOCK;
        data->block_bytes = (uint64_t)bytes;
        data->offset = *m.groups[1] == 'i'   ? distance
                       : *m.groups[1] == 'a' ? bytes + distance
                                             : -distance;
        *(*m.groups[3] == 'f' ? &data->freed : &data->allocated) = note->stack;
    } else if (g_str_has_prefix(note->text, "Block was alloc'd")) {
        data->allocated = note->stack ? note->stack : data->allocated;
    } else if (matches(note->text, " is " NUMBER " bytes? inside data symbol \"(.*)\"", &m)) {
        data->region = GLH_IN_SYMBOL;
        data->offset = number(m.groups[0]);
        data->name = m.groups[1];
    } else if (matches(note->text, "^Location .* inside (?:(?:local|global) var \"(.*)\"|(.*),)",
                       &m)) {
        data->region = GLH_IN_STACK;
        data->path = *m.groups[0] ? m.groups[0] : m.groups[1];
    } else if (matches(note->text, " is on thread #?\\d+'s stack", &m)) {
        data->region = GLH_IN_STACK;
    } else if (matches(note->text, "^in frame #\\d+, created by (.*) \\(", &m)) {
        data->name = m.groups[0];
    } else {
        return strstr(note->text, " is not stack'd") != NULL;
    }
    return true;
}

static bool read_access(struct glh_log_access *access, const struct glh_log_note *note)
{
    struct match m;
    if (!matches(note->text, "(read|write) of size (\\d+)(?:.* by thread #(\\d+))?", &m))
        return false;
    access->stack = note->stack;
    access->verb = m.groups[0];
    access->bytes = (uint64_t)number(m.groups[1]);
    access->thread = (uint32_t)number(m.groups[2]);
    return true;
}

static void read_note(struct glh_log_error *error, const struct glh_log_note *note)
{
    struct match m;
    if (matches(note->text, "^Uninitialised value was created by a (heap|stack) allocation", &m)) {
        error->origin = note->stack;
        error->origin_region = *m.groups[0] == 'h' ? GLH_IN_BLOCK : GLH_IN_STACK;
        return;
    }
    if (g_str_has_prefix(note->text, "This conflicts with") && read_access(&error->earlier, note))
        return;
    /* In XML this sentence has the address of Helgrind's own record, and not the lock's. */
    if (matches(note->text, "^Lock at .* was first observed", &m))
        return;
    if (!read_address(&error->data, note))
        g_array_append_val(error->notes, *note);
}

static void read_headline(struct glh_log_error *error, const struct glh_log_note *headline)
{
    struct match m;
    error->text = headline->text;
    error->access.stack = headline->stack;
    read_access(&error->access, headline);
    if (matches(headline->text,
                "(?:overlap in \\w+\\(|lock order \")" ADDRESS "(?:, | before )" ADDRESS, &m)) {
        set_address(&error->data, m.groups[0]);
        set_address(&error->second, m.groups[1]);
    } else if (matches(headline->text, "(?:size \\d+|lock) at " ADDRESS, &m)) {
        set_address(&error->data, m.groups[0]);
    } else if (matches(headline->text,
                       "^" NUMBER " (?:\\([0-9,]+ direct, " NUMBER
                       " indirect\\) |\\(.*\\) )?bytes in " NUMBER " (?:\\(.*\\) )?blocks",
                       &m)) {
        error->lost_bytes = (uint64_t)number(m.groups[0]);
        error->indirect_bytes = MIN((uint64_t)number(m.groups[1]), error->lost_bytes);
        error->count = (uint64_t)number(m.groups[2]);
        error->data =
            (struct glh_log_address){.region = GLH_IN_BLOCK, .allocated = headline->stack};
    }
}

static enum glh_error_kind kind_of_access(const struct glh_log_address *data)
{
    if (data->region != GLH_IN_BLOCK)
        return GLH_ERROR_INVALID_ACCESS;
    if (!data->freed)
        return GLH_ERROR_OVERFLOW;
    /* Beside a freed block, it may as well have run off the end of a live one. */
    return (uint64_t)data->offset < MAX(data->block_bytes, 1) ? GLH_ERROR_USE_AFTER_FREE
                                                              : GLH_ERROR_INVALID_ACCESS;
}

static enum glh_error_kind kind_of(const struct glh_log_error *error)
{
    static const struct {
        const char *pattern;
        enum glh_error_kind kind;
    } kinds[] = {
        {"Leak_*", GLH_ERROR_LEAK},
        {"Mismatched*", GLH_ERROR_MISMATCHED_FREE},
        {"*Mismatch", GLH_ERROR_MISMATCHED_FREE},
        {"Uninit*", GLH_ERROR_UNINITIALISED},
        {"Overlap", GLH_ERROR_OVERLAP},
        {"Race", GLH_ERROR_RACE},
        {"LockOrder", GLH_ERROR_LOCK_ORDER},
        {"Unlock*", GLH_ERROR_LOCK_MISUSE},
        {"PthAPIerror", GLH_ERROR_LOCK_MISUSE},
        {"Misc", GLH_ERROR_LOCK_MISUSE},
        {"Dubious", GLH_ERROR_LOCK_MISUSE},
        {"InvalidJump", GLH_ERROR_INVALID_ACCESS},
    };
    const char *kind = error->checker_kind;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (fnmatch(kinds[i].pattern, kind, 0) == 0)
            return kinds[i].kind;
    if (g_str_equal(kind, "InvalidFree"))
        return error->data.freed && !error->data.offset ? GLH_ERROR_DOUBLE_FREE
                                                        : GLH_ERROR_BAD_FREE;
    if (g_str_equal(kind, "InvalidRead") || g_str_equal(kind, "InvalidWrite") ||
        strstr(error->text, "naddressable"))
        return kind_of_access(&error->data);
    return strstr(error->text, "ninitialised") ? GLH_ERROR_UNINITIALISED : GLH_ERROR_OTHER;
}

static struct glh_log_error *new_error(glh_checker_log *log, const char *checker_kind)
{
    struct glh_log_error *error = g_new0(struct glh_log_error, 1);
    error->checker_kind = checker_kind;
    error->count = 1;
    error->notes = glh_log_array(log, sizeof(struct glh_log_note));
    g_ptr_array_add(log->errors, error);
    return error;
}

struct glh_log_error *glh_log_add_error(glh_checker_log *log, const char *checker_kind,
                                        const GArray *notes)
{
    /* What is lost indirectly is counted with the block that held it. */
    if (!notes->len || g_str_equal(checker_kind, "Leak_StillReachable") ||
        g_str_equal(checker_kind, "Leak_IndirectlyLost"))
        return NULL;
    struct glh_log_error *error = new_error(log, checker_kind);
    GLH_EACH (struct glh_log_note, note, notes)
        (error->text ? read_note : read_headline)(error, note);
    error->is_possible_leak = g_str_equal(checker_kind, "Leak_PossiblyLost");
    error->kind = kind_of(error);
    return error;
}

static uint64_t innermost(const GArray *stack)
{
    return stack && stack->len ? g_array_index(stack, struct glh_log_frame, 0).address : 0;
}

void glh_log_add_signal(glh_checker_log *log, const char *name, GArray *stack)
{
    static const char *const crashes[] = {"SIGSEGV", "SIGBUS",  "SIGILL", "SIGFPE",
                                          "SIGABRT", "SIGTRAP", NULL};
    log->signal = name;
    if (!g_strv_contains(crashes, name))
        return;
    GLH_EACH_POINTER (struct glh_log_error, error, log->errors)
        if (error->kind == GLH_ERROR_INVALID_ACCESS &&
            innermost(error->access.stack) == innermost(stack))
            return;
    struct glh_log_error *crash = new_error(log, name);
    crash->kind = GLH_ERROR_CRASH;
    crash->text = name;
    crash->access.stack = stack;
}
