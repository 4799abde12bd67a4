#include "sim/tool/collect.h"

#include "format/metadata.h"

#include <pub_tool_seqmatch.h>

enum { NAME_BYTES = 1024, MESSAGE_BYTES = 400 };

static struct pattern {
    const char *text;
    bool has_matched;
} * patterns;
static uint32_t pattern_count, pattern_capacity;

static uint32_t marked_table;
static uint64_t marked_ns;

uint64_t glh_collect_limit = UINT64_MAX;

void glh_collect_add_function(const char *pattern)
{
    patterns = glh_reserve(patterns, &pattern_capacity, pattern_count + 1, sizeof *patterns);
    patterns[pattern_count++] = (struct pattern){pattern};
}

bool glh_collect_has_functions(void)
{
    return pattern_count;
}

static bool matches(const char *name)
{
    bool any = false;
    for (struct pattern *pattern = patterns; pattern < patterns + pattern_count; pattern++)
        if (VG_(string_match)(pattern->text, name))
            any = pattern->has_matched = true;
    return any;
}

/* Cuts off a C++ function's parameters. A clone, such as solve.constprop.0, is the function too. */
static void cut_suffixes(char *name)
{
    char *at = VG_(strrchr)(name, ')');
    for (int depth = 0; at && at > name && (depth += (*at == ')') - (*at == '('));)
        at--;
    at = at ? at : VG_(strchr)(name, '.');
    if (at)
        *at = '\0';
}

/* Fortran's solve is solve_, or __grid_MOD_solve in a module. */
static bool matches_as_fortran(char *name)
{
    char *infix = VG_(strstr)(name, "_MOD_"), qualified[NAME_BYTES];
    size_t length = VG_(strlen)(name);
    if (infix && VG_STREQN(2, name, "__")) {
        *infix = '\0';
        VG_(snprintf)(qualified, sizeof qualified, "%s::%s", name + 2, infix + 5);
        return matches(infix + 5) || matches(qualified);
    }
    if (length < 2 || name[length - 1] != '_')
        return false;
    name[length - 1] = '\0';
    return matches(name);
}

bool glh_collect_is_toggle(uint64_t address)
{
    const HChar *symbol;
    /* A function's cold part is jumped to from within it. */
    if (!pattern_count || !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &symbol) ||
        VG_(strstr)(symbol, ".cold"))
        return false;
    if (matches(symbol))
        return true;
    char name[NAME_BYTES];
    VG_(snprintf)(name, sizeof name, "%s", symbol);
    cut_suffixes(name);
    return matches(name) || matches_as_fortran(name);
}

void glh_collect_switch_thread(void)
{
    const struct glh_guest_thread *thread = glh_run.thread;
    glh_collect_limit =
        thread->toggle_count ? thread->toggles[thread->toggle_count - 1].stack_pointer : UINT64_MAX;
}

void glh_collect_enter(uint64_t function, uint64_t stack_pointer)
{
    struct glh_guest_thread *thread = glh_run.thread;
    /* Neither recursion nor a jump to another chosen function, or to a part of this, toggles. */
    for (uint32_t i = 0; i < thread->toggle_count; i++)
        if (thread->toggles[i].function == function ||
            thread->toggles[i].stack_pointer == stack_pointer)
            return;
    if (thread->toggle_count == GLH_MAX_TOGGLES || thread->own_work)
        return;
    thread->toggles[thread->toggle_count++] = (struct glh_toggle){function, stack_pointer};
    thread->is_toggled = !thread->is_toggled;
    glh_collect_switch_thread();
}

void glh_collect_leave(uint64_t stack_pointer)
{
    while (stack_pointer > glh_collect_limit) {
        glh_run.thread->toggle_count--;
        glh_run.thread->is_toggled = !glh_run.thread->is_toggled;
        glh_collect_switch_thread();
    }
}

void glh_collect_finish(void)
{
    struct glh_writer *writer = glh_run_writer();
    bool has_matched = false;
    for (uint32_t i = 0; i < pattern_count; i++)
        has_matched |= patterns[i].has_matched;
    if (!writer || !pattern_count || has_matched || writer->header->flags & GLH_DESCENDANT)
        return;
    char message[MESSAGE_BYTES];
    VG_(snprintf)
    (message, sizeof message,
     "no function named %s ran in the first process; it must have a symbol and not be inlined",
     patterns[0].text);
    VG_(printf)("glheap: %s\n", message);
    glh_write_metadata(writer, GLH_META_NOTE_PREFIX "toggle-collect", message, 0);
}

void glh_collect_mark(void)
{
    marked_table = glh_run_writer() ? glh_run_writer()->last_table : 0;
    marked_ns = glh_monotonic_ns() - glh_run.origin_ns;
}

static size_t access_row_bytes(void)
{
    size_t bytes = sizeof(struct glh_row) + sizeof(uint64_t);
    for (const char *at = GLH_ACCESSES_COLUMNS; *at; at++)
        bytes += *at == ' ' ? sizeof(uint64_t) : 0;
    return bytes;
}

/* Readers skip a record that starts with 0. A phase that the program named is left as it is. */
static void rewrite_chunk(struct glh_chunk *chunk, uint32_t phase, bool erases)
{
    bool has_accesses = chunk->record_bytes == access_row_bytes();
    char *first = (char *)(chunk + 1);
    char *end = first + VG_MIN(chunk->filled_bytes, chunk->bytes - sizeof *chunk);
    for (char *at = first; at + chunk->record_bytes <= end; at += chunk->record_bytes) {
        struct glh_sample *sample = (struct glh_sample *)at;
        struct glh_row *row = (struct glh_row *)at;
        if (chunk->kind == GLH_CHUNK_ROWS && row->table <= marked_table)
            return;
        if (chunk->kind == GLH_CHUNK_SAMPLES && sample->time_ns < marked_ns)
            continue;
        if (erases)
            *(uint32_t *)at = 0;
        else if (chunk->kind == GLH_CHUNK_SAMPLES && !sample->phase)
            sample->phase = phase;
        else if (chunk->kind == GLH_CHUNK_ROWS && has_accesses && !row->cells[GLH_ACCESSES_PHASE])
            row->cells[GLH_ACCESSES_PHASE] = phase;
    }
}

static void rewrite_since_mark(uint32_t phase, bool erases)
{
    struct glh_header *header = glh_run_writer() ? glh_run_writer()->header : NULL;
    for (uint64_t at = GLH_SLOT_BYTES; header && at < header->used_bytes; at += GLH_SLOT_BYTES) {
        struct glh_chunk *chunk = (struct glh_chunk *)((char *)header + at);
        if (chunk->kind == GLH_CHUNK_SAMPLES || chunk->kind == GLH_CHUNK_ROWS)
            rewrite_chunk(chunk, phase, erases);
    }
}

void glh_collect_name_written(uint32_t phase)
{
    rewrite_since_mark(phase, false);
}

void glh_collect_erase_written(void)
{
    rewrite_since_mark(0, true);
}
