#include "preload/core/family.h"

#include <errno.h>
#include <sys/mman.h>

#include "preload/core/memory.h"

static int64_t *waiting;
static bool is_counted; /* by its parent */
static __thread bool child_is_counted;

bool glh_family_start(void)
{
    waiting = glh_map(glh_page_bytes());
    return waiting && !glh_syscall_failed(
                          GLH_SYSCALL(__NR_mmap, waiting, glh_page_bytes(), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

void glh_family_count(enum glh_loss cause, int64_t processes)
{
    if (waiting && cause != GLH_NO_LOSS && !is_counted && !child_is_counted)
        GLH_ADD(waiting[cause], processes);
}

void glh_family_before_fork(enum glh_loss cause)
{
    child_is_counted = waiting && cause != GLH_NO_LOSS;
    if (child_is_counted)
        GLH_ADD(waiting[cause], 1);
}

void glh_family_after_fork_in_parent(void)
{
    child_is_counted = false;
}

void glh_family_after_fork_in_child(void)
{
    is_counted = child_is_counted;
    child_is_counted = false;
}

bool glh_family_has_losses(void)
{
    for (enum glh_loss cause = 0; cause < GLH_LOSS_COUNT; cause++)
        if (GLH_LOAD(waiting[cause]) > 0)
            return true;
    return false;
}

int64_t glh_family_collect(enum glh_loss cause, uint64_t stored)
{
    int64_t count = GLH_LOAD(waiting[cause]);
    return count && count >= -(int64_t)stored && GLH_SWAP_IF(waiting[cause], &count, 0) ? count : 0;
}

enum glh_loss glh_loss_of_error(long error)
{
    return error == -EACCES || error == -EPERM    ? GLH_LOSS_USER
           : error == -EMFILE || error == -ENFILE ? GLH_LOSS_DESCRIPTORS
                                                  : GLH_LOSS_FILE;
}
