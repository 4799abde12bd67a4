/* Turns raw samples into records, in the sampled thread's signal handler: no stdio, no heap and no
 * lock. An address is resolved at once, before its block can be freed and the address reused. */
#pragma once
#include "preload/sample/targets.h"

/* Takes a struct glh_interruption. Needs the work stack. */
void glh_take_samples(void *interruption);
