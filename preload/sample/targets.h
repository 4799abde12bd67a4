/* Says what a sample's address lies in. */
#pragma once
#include "preload/sample/samples.h"

void glh_targets_start(void);

/* Sets the target, owner, block_bytes and offset. Needs the work stack. */
void glh_find_target(const struct glh_interruption *interruption, struct glh_sample *sample);
