#include "import/trace/trace.h"

#include "format/metadata.h"
#include "import/trace/instructions.h"
#include "import/trace/lines.h"
#include "import/trace/members.h"
#include "import/trace/names.h"
#include "sim/count/simulator.h"
#include "sim/model/invalidate.h"
#include "util/error.h"

enum { LINES_PER_PROGRESS = 1 << 20, QUOTED_BYTES = 60 };

struct replay {
    struct glh_simulator simulator;
    glh_trace_names *names;
    glh_trace_members *members;
    struct glh_table_writer member_table;
    enum glh_trace_format format;
    glh_instruction_id last_fetch;
    struct glh_counts instruction_costs;
    uint32_t phase;
    uint64_t accesses, next_sample, sample_period;
};

static void write_member(struct replay *replay, const struct glh_trace_entry *entry)
{
    struct glh_writer *writer = replay->simulator.sink.writer;
    g_autofree char *member = glh_trace_member_of(replay->members, entry);
    if (member && (replay->member_table.id ||
                   glh_write_table(writer, &replay->member_table, GLH_TABLE_MEMBERS,
                                   GLH_MEMBERS_COLUMNS, GLH_MEMBERS_KEYS)))
        glh_write_row(writer, &replay->member_table,
                      (uint64_t[]){replay->accesses,
                                   glh_trace_string(replay->names,
                                                    (struct glh_word){member, strlen(member)})});
}

static void take_sample(struct replay *replay, const struct glh_trace_entry *entry,
                        const struct glh_access_counts *row, struct glh_outcome outcome)
{
    uint32_t owner = glh_object_id_owner(glh_counts_key(row).b);
    bool lacks_offset = owner && !entry->has_offset;
    struct glh_sample sample = {
        .tid = (uint32_t)MAX(entry->thread, 1),
        .time_ns = replay->accesses,
        .period = replay->sample_period,
        .address = entry->address,
        .block_bytes = entry->has_offset
                           ? glh_trace_block_bytes(replay->names, entry->address - entry->offset)
                           : 0,
        .offset = (int64_t)entry->offset,
        .owner = owner,
        .width = entry->bytes <= UINT8_MAX ? (uint8_t)entry->bytes : 0,
        .recovery = lacks_offset ? GLH_ADDRESS_OBJECT_ONLY : GLH_ADDRESS_EXACT};
    glh_simulator_write_sample(&replay->simulator, &sample, row, outcome);
    write_member(replay, entry);
    replay->next_sample += glh_simulator_next_sample(&replay->simulator, &replay->sample_period);
}

static void run_access(struct replay *replay, const struct glh_trace_entry *entry)
{
    struct glh_accessor accessor = {
        entry->function.length ? glh_trace_function(replay->names, entry) : replay->last_fetch,
        glh_trace_subject(replay->names, entry), replay->phase,
        entry->thread <= GLH_SIM_MAX_THREADS ? (uint32_t)MAX(entry->thread, 1) : 0, entry->access};
    struct glh_access_counts *row = glh_simulator_row(&replay->simulator, &accessor);
    struct glh_outcome outcome = glh_simulator_access(&replay->simulator, row, entry->address,
                                                      entry->address + entry->bytes - 1);
    if (++replay->accesses == replay->next_sample)
        take_sample(replay, entry, row, outcome);
    if (glh_simulator_holds_many_rows(&replay->simulator)) {
        glh_trace_weigh_instructions(&replay->simulator, &replay->instruction_costs);
        glh_simulator_flush_accesses(&replay->simulator);
    }
}

static void run_fetch(struct replay *replay, const struct glh_trace_entry *entry)
{
    replay->last_fetch = glh_instruction_at(0, entry->address);
    struct glh_code_counts *counts = glh_simulator_code_row(&replay->simulator, replay->last_fetch);
    glh_count_fetch(counts, glh_simulator_fetch(&replay->simulator, entry->address,
                                                entry->address + entry->bytes - 1));
}

static void run_invalidation(struct glh_simulator *simulator, const struct glh_trace_entry *entry)
{
    uint64_t first = entry->bytes ? entry->address : 0;
    uint64_t last = first + MIN(entry->bytes - 1, ~first);
    glh_hierarchy_invalidate(&simulator->data, first, last);
    if (simulator->code)
        glh_hierarchy_invalidate(simulator->code, first, last);
}

static void run_entry(struct replay *replay, const struct glh_trace_entry *entry)
{
    if (entry->kind == GLH_ENTRY_ACCESS)
        run_access(replay, entry);
    else if (entry->kind == GLH_ENTRY_FETCH)
        run_fetch(replay, entry);
    else if (entry->kind == GLH_ENTRY_INVALIDATION)
        run_invalidation(&replay->simulator, entry);
    else if (entry->kind == GLH_ENTRY_ALLOCATION)
        glh_trace_allocate(replay->names, entry, replay->accesses);
    else if (entry->kind == GLH_ENTRY_FREE)
        glh_trace_release(replay->names, entry->address);
    else if (entry->kind == GLH_ENTRY_MEMBER)
        glh_trace_members_add(replay->members, entry);
    else if (entry->kind == GLH_ENTRY_MARK)
        replay->phase = glh_trace_string(replay->names, entry->name);
}

static bool run_lines(struct replay *replay, const char *path, void (*progress)(uint64_t lines),
                      GError **error)
{
    g_autoptr(glh_trace_lines) lines = glh_trace_lines_open(path, error);
    struct glh_trace_entry entry = {0};
    char *line, *end;
    while (lines && entry.kind != GLH_ENTRY_STOP &&
           (line = glh_trace_lines_next(lines, &end, error))) {
        uint64_t number = glh_trace_lines_number(lines);
        const char *expected = glh_trace_parse(&replay->format, line, end, &entry);
        if (expected && (strchr(line, '\033') || strstr(line, "\u00a0")))
            expected = "plain text, with no colour codes or no-break spaces";
        if (expected)
            return glh_fail(error, "%s:%" G_GUINT64_FORMAT ": cannot read line '%.*s': expected %s",
                            path, number, QUOTED_BYTES, line, expected);
        if (entry.kind == GLH_ENTRY_INVALIDATION && replay->simulator.explainer)
            return glh_fail(
                error,
                "%s:%" G_GUINT64_FORMAT
                ": --explain has no cause for a miss after an invalidation; leave it out",
                path, number);
        run_entry(replay, &entry);
        if (number % LINES_PER_PROGRESS == 0)
            progress(number);
    }
    if (*error)
        return false;
    return replay->accesses || replay->simulator.instructions.count ||
           glh_fail(error, "%s has no accesses; Lackey writes them only with --trace-mem=yes",
                    path);
}

static void describe(struct replay *replay, const char *path)
{
    struct glh_writer *writer = replay->simulator.sink.writer;
    glh_write_metadata(writer, GLH_META_SOURCE, "sim", 0);
    glh_write_metadata(writer, GLH_META_TRACE_FORMAT, glh_trace_format_name(replay->format), 0);
    g_autofree char *command = g_strdup_printf("%s trace %s", glh_trace_format_name(replay->format),
                                               g_str_equal(path, "-") ? "on stdin" : path);
    glh_write_metadata(writer, GLH_META_COMMAND, command, 0);
    glh_write_metadata(writer, GLH_META_WALL_NS, NULL, replay->accesses);
}

bool glh_replay_trace(const char *path, const struct glh_geometry *geometry, bool explain,
                      void (*progress)(uint64_t lines), glh_output *output, GError **error)
{
    g_autofree struct replay *replay = g_new0(struct replay, 1);
    glh_simulator_init(&replay->simulator, geometry, explain);
    glh_simulator_attach(&replay->simulator, &output->writer);
    replay->names = glh_trace_names_new(&replay->simulator.sink);
    replay->members = glh_trace_members_new();
    replay->next_sample = glh_simulator_next_sample(&replay->simulator, &replay->sample_period);
    replay->instruction_costs.words = 1;
    bool is_whole = run_lines(replay, path, progress, error);
    if (is_whole) {
        describe(replay, path);
        glh_trace_label_instructions(&replay->simulator, &replay->instruction_costs, replay->names);
        glh_simulator_flush(&replay->simulator);
    }
    glh_trace_members_free(replay->members);
    glh_trace_names_free(replay->names);
    glh_counts_clear(&replay->instruction_costs);
    glh_simulator_destroy(&replay->simulator);
    return is_whole;
}
