#include "preload/core/next.h"

#include <errno.h>
#include <string.h>

GLH_HOT_DATA struct glh_next glh_next;
long (*glh_next_syscall)(long, ...);
__thread bool glh_bootstrapping;

_Alignas(16) char glh_bootstrap_buffer[GLH_BOOTSTRAP_BYTES];
static size_t buffer_used;

void glh_find_next(void)
{
    if (GLH_LIKELY(GLH_LOAD(glh_next_syscall)))
        return;
    bool was_bootstrapping = glh_bootstrapping;
    glh_bootstrapping = true;
#define LOOK_UP(name) glh_next.name = dlsym(RTLD_NEXT, #name);
    GLH_FORWARDED(LOOK_UP)
    LOOK_UP(prctl)
    GLH_STORE(glh_next_syscall, dlsym(RTLD_NEXT, "syscall"));
    glh_bootstrapping = was_bootstrapping;
}

void *glh_bootstrap_allocate(size_t bytes)
{
    if (bytes > GLH_BOOTSTRAP_BYTES)
        return NULL;
    bytes = (bytes + 16) & -(size_t)16;
    size_t end = GLH_ADD(buffer_used, bytes);
    return end <= GLH_BOOTSTRAP_BYTES ? glh_bootstrap_buffer + end - bytes : NULL;
}

void *glh_bootstrap_reallocate(const void *block, size_t bytes)
{
    void *moved = glh_bootstrap_allocate(bytes);
    /* The old size is unknown, but the block ends before the new one begins. */
    if (moved && block)
        memcpy(moved, block, GLH_MIN(bytes, (size_t)((char *)moved - (const char *)block)));
    return moved;
}

long glh_libc_result(long result)
{
    if (!glh_syscall_failed(result))
        return result;
    errno = (int)-result;
    return -1;
}
