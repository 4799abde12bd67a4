/* The memory of code that runs both in the Valgrind tool and in glheap. Each has its own. */
#pragma once
#include <stddef.h>

/* Zeroed and aligned to 16 bytes; a large block takes memory only where it is touched. Ends the
 * process rather than fail. */
void *glh_sim_allocate(size_t bytes);
void glh_sim_free(void *block, size_t bytes);
