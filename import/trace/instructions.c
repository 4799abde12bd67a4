#include "import/trace/instructions.h"

#include <inttypes.h>

#include "util/each.h"

enum { OWN_LABELS = 10000, SHARED_LABEL_BYTES = 4096 };

struct instruction {
    glh_instruction_id id;
    uint64_t cost;
};

static void add_accesses(void *costs, struct glh_row_key key, void *row)
{
    const struct glh_access_counts *counts = row;
    uint64_t *cost = glh_counts_at(costs, (struct glh_row_key){key.a});
    for (int level = 0; level < GLH_SIM_LEVELS; level++)
        *cost += counts->levels[level] * glh_level_cycles[level];
}

void glh_trace_weigh_instructions(const struct glh_simulator *simulator, struct glh_counts *costs)
{
    glh_counts_each(&simulator->accesses, add_accesses, costs);
}

struct ranking {
    const struct glh_counts *costs;
    GArray *instructions;
};

static void add_instruction(void *data, struct glh_row_key key, void *row)
{
    const struct ranking *ranking = data;
    const struct glh_code_counts *counts = row;
    const uint64_t *accesses = glh_counts_find(ranking->costs, key);
    struct instruction instruction = {key.a, (accesses ? *accesses : 0) + counts->executed +
                                                 counts->i1_misses * glh_level_cycles[GLH_SIM_L2]};
    g_array_append_val(ranking->instructions, instruction);
}

static int costliest_first(const void *left, const void *right)
{
    const struct instruction *a = left, *b = right;
    return GLH_ORDER(b->cost, a->cost) ?: GLH_ORDER(a->id, b->id);
}

void glh_trace_label_instructions(const struct glh_simulator *simulator, struct glh_counts *costs,
                                  glh_trace_names *names)
{
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    glh_trace_weigh_instructions(simulator, costs);
    glh_counts_each(&simulator->instructions, add_instruction,
                    &(struct ranking){costs, instructions});
    g_array_sort(instructions, costliest_first);
    for (size_t rank = 0; rank < instructions->len; rank++) {
        uint64_t id = g_array_index(instructions, struct instruction, rank).id;
        uint64_t start = id - id % SHARED_LABEL_BYTES;
        g_autofree char *text = rank < OWN_LABELS
                                    ? g_strdup_printf("0x%" PRIx64, id)
                                    : g_strdup_printf("rest of 0x%" PRIx64 "-0x%" PRIx64, start,
                                                      start + SHARED_LABEL_BYTES - 1);
        glh_trace_label(names, id, text);
    }
}
