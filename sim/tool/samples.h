/* The accesses that are kept whole, with their stacks and offsets. They give the report its fields,
 * call paths and maps; the counts do not depend on them. */
#pragma once
#include "sim/tool/sites.h"

/* The running thread's stack has grown by `frames_since` frames since the access. */
void glh_take_sample(const struct glh_site *site, uint64_t address, struct glh_outcome outcome,
                     uint64_t period, int frames_since);

/* Call when the recording changes. */
void glh_samples_forget_stacks(void);
