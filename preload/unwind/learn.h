/* Asks libunwind how one frame is stepped. */
#pragma once
#include "preload/unwind/rules.h"

bool glh_learn_start(void);

/* Fills in a rule that has its pc and module. Needs the work stack, with signals blocked. */
void glh_learn(struct glh_rule *rule);
