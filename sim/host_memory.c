#include <glib.h>

#include "sim/model/memory.h"

void *glh_sim_allocate(size_t bytes)
{
    return g_malloc0(bytes);
}

void glh_sim_free(void *block, size_t bytes)
{
    (void)bytes;
    g_free(block);
}
