/* One recording while it is being added to a profile. Recordings are freed one by one, so an
 * analysis that needs a recording's tables takes them here, in a call from merge.c:
 *
 *     bool glh_TOPIC_add(struct glh_part *part, GError **error);   for each recording
 *     void glh_TOPIC_finish(glh_profile *profile);                 once the rest is finished
 */
#pragma once
#include "report/analysis/profile.h"

struct glh_part {
    glh_profile *profile;
    const glh_recording *recording;
    glh_symbols *symbols;
    struct glh_process *process;
    struct glh_part_state *state;
};

/* The object of a sample's target, owner and offset; never NULL. It is made if it is new, and its
 * address lasts. One that ends with no allocations and no cost is left out of the profile's
 * objects, and its `index` is then UINT32_MAX. */
glh_object *glh_part_object(struct glh_part *part, enum glh_target target, uint32_t owner,
                            int64_t offset);

const struct glh_stack *glh_part_stack(struct glh_part *part, uint32_t stack);
