/* Samples arrive on an alternate stack, so that they need no room on the program's. The program
 * sees only its own. */
#pragma once
#include "preload/thread.h"

/* Installs ours, unless the program has one with room for a sample. Signals must be blocked. */
void glh_alternate_stack_install(struct glh_thread_state *thread);
