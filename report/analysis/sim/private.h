/* Shared by the files that build a glh_simulation. */
#pragma once
#include "report/analysis/sim/simulation.h"

struct glh_sim_key {
    uintptr_t a, b, c;
};

struct glh_sim_indexes {
    GHashTable *items; /* from a list and two words to the item there */
    uint64_t timeline_accesses;
};

/* A recording that is being added. */
struct glh_sim_source {
    glh_simulation *simulation;
    const glh_recording *recording;
    const struct glh_sim_naming *naming;
    const char *phase;
    void *data;
};

/* The item of a list that has this key, added as zeros if there is none. */
void *glh_sim_item(glh_simulation *simulation, GPtrArray *list, size_t bytes, uintptr_t first,
                   uintptr_t second);
#define GLH_SIM_ITEM(simulation, list, type, first, second)                                        \
    ((type *)glh_sim_item(simulation, (simulation)->list, sizeof(type), (uintptr_t)(first),        \
                          (uintptr_t)(second)))

/* Calls `add` for each row of a table, with the cells of these columns in this order. */
void glh_sim_read(const struct glh_sim_source *source, const char *name, const char *columns,
                  void (*add)(const struct glh_sim_source *source, const uint64_t *cells));

bool glh_sim_is_in_phase(const struct glh_sim_source *source, uint64_t phase);

/* From the cells "target owner offset", as in struct glh_sim_naming; and from "module instruction".
 */
const struct glh_object *glh_sim_object_in(const struct glh_sim_source *source,
                                           const uint64_t *cells, unsigned number, unsigned levels,
                                           uint64_t *count);
const struct glh_location *glh_sim_location_in(const struct glh_sim_source *source,
                                               const uint64_t *cells);

/* Adds the modelled cycles of the events' reads and writes. */
void glh_sim_add_cycles(const glh_simulation *simulation, struct glh_events *events);

/* Adds events to the total, and to the code at the cells "module instruction". */
void glh_sim_add_code(const struct glh_sim_source *source, const uint64_t *cells,
                      const struct glh_events *events);

void glh_sim_add_explanation(const struct glh_sim_source *source);
void glh_sim_finish_explanation(glh_simulation *simulation);
void glh_sim_add_calls(const struct glh_sim_source *source);
void glh_sim_finish_calls(glh_simulation *simulation);

static inline int glh_sim_larger_first(uint64_t a, uint64_t b)
{
    return GLH_ORDER(b, a);
}
