#include "sampler/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

#include "arch_syscall.h"
#include "sampler/machine.h"

static atomic_bool are_risky_calls_allowed;

/* The kernel copies the mask in before it looks at `how`, and a bad `how` changes nothing. */
static bool page_is_readable(uint64_t page)
{
    return page && GLH_SYSCALL(__NR_rt_sigprocmask, -1, page, 0, 8) == -EINVAL;
}

bool glh_is_readable(uint64_t address, uint64_t bytes)
{
    if (!glh_is_user_address(address))
        return false;
    for (uint64_t page = glh_page_down(address); page < address + bytes; page += glh_page_bytes()) {
        if (!page_is_readable(page))
            return false;
    }
    return true;
}

bool glh_copy_steady(uint64_t address, unsigned bytes, void *copy)
{
    if (!glh_is_readable(address, bytes))
        return false;
    memcpy(copy, (const void *)address, bytes);
    return true;
}

bool glh_copy_anywhere(uint64_t address, unsigned bytes, void *copy)
{
    struct iovec to = {copy, bytes}, from = {(void *)address, bytes};
    return glh_may_make_risky_calls() &&
           GLH_SYSCALL(__NR_process_vm_readv, GLH_SYSCALL(__NR_gettid), &to, 1, &from, 1, 0) ==
               bytes;
}

void glh_allow_risky_calls(bool allowed)
{
    if (allowed)
        glh_note_seccomp_mode();
    are_risky_calls_allowed = allowed;
}

bool glh_may_make_risky_calls(void)
{
    return are_risky_calls_allowed && !glh_seccomp_mode_changed();
}
