/* An allocator with C23's free_sized, which does not call free. */
#include <stddef.h>

static _Alignas(16) char arena[8 << 20];
static size_t used;

void *malloc(size_t bytes)
{
    used += (bytes + 16) & -16UL;
    return arena + sizeof arena - used;
}

void free(void *block)
{
}

void free_sized(void *block, size_t bytes)
{
}
