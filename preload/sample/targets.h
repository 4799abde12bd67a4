/* Says what a sample's address lies in. */
#pragma once
#include "preload/sample/frames.h"

void glh_targets_start(void);

/* Sets the target, context, block_bytes and offset. Needs the work stack. */
void glh_find_target(const struct glh_sampled_thread *sampled, const struct glh_raw_sample *raw,
                     struct glh_sample *sample);
