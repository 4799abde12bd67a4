/* The leak scan. */
#include "report/analysis/build/leaks.h"
#include "report/views/json/json.h"

enum { MOST_STACKS = 1000 };

static json_t *stacks_of(const struct glh_leak_scan *scan)
{
    json_t *stacks = json_array();
    for (guint i = 0; i < MIN(scan->sources->len, MOST_STACKS); i++) {
        const struct glh_leak_source *source = scan->sources->pdata[i];
        json_t *row = json_pack("{so so so so so}", "object", glh_json_text(source->object->name),
                                "site", glh_json_location(source->object->site), "held_bytes",
                                glh_json_count(source->held.bytes), "held_blocks",
                                glh_json_count(source->held.blocks), "object_index",
                                glh_json_count(source->object->index));
        glh_json_set_frames(row, NULL, source->stack);
        glh_json_set_leaks(row, source->totals);
        json_array_append_new(stacks, row);
    }
    return stacks;
}

static json_t *suppressions_of(const struct glh_leak_scan *scan)
{
    json_t *rows = json_array();
    GLH_EACH_POINTER (const glh_suppression, rule, scan->suppressions)
        json_array_append_new(rows, json_pack("{so so so}", "pattern", glh_json_text(rule->pattern),
                                              "bytes", glh_json_count(rule->bytes), "blocks",
                                              glh_json_count(rule->blocks)));
    return rows;
}

static json_t *unscanned_of(const struct glh_leak_scan *scan)
{
    json_t *rows = json_array();
    GLH_EACH (const struct glh_unscanned, unscanned, scan->unscanned) {
        g_autofree char *text = glh_unscanned_text(unscanned);
        json_array_append_new(rows,
                              json_pack("{so so}", "pid", glh_json_count(unscanned->process->pid),
                                        "text", glh_json_text(text)));
    }
    return rows;
}

json_t *glh_json_leak_scan(const glh_profile *profile)
{
    const struct glh_leak_scan *scan = profile->leak_scan;
    return json_pack("{sb so so so so so so so}", "complete",
                     !glh_profile_gap(profile, GLH_HIDES_LEAKS), "unscanned", unscanned_of(scan),
                     "loose_threads", glh_json_count(scan->loose_threads), "suppressed_bytes",
                     glh_json_count(scan->suppressed.bytes), "suppressed_blocks",
                     glh_json_count(scan->suppressed.blocks), "suppressions", suppressions_of(scan),
                     "stack_count", glh_json_count(scan->sources->len), "stacks", stacks_of(scan));
}
