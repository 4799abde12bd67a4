/* Gives the pages of a mapped file their disk space, and fails where a store would raise SIGBUS. */
#pragma once
#include <errno.h>
#include <linux/futex.h>

#include "arch_cpu.h"
#include "arch_syscall.h"

enum { GLH_MADV_POPULATE_WRITE = 23 /* Linux 5.14 */ };

/* Returns 0 or a negative errno. Other threads may be writing to the pages meanwhile. */
static inline long glh_populate(const void *start, uint64_t bytes)
{
    long result = GLH_SYSCALL(__NR_madvise, start, bytes, GLH_MADV_POPULATE_WRITE);
    if (result != -EINVAL)
        return result;
    /* An older kernel is asked to add 0 to a word of each page, atomically, and to wake nobody. */
    for (uint64_t done = 0; done < bytes; done += GLH_SMALLEST_PAGE) {
        const char *word = (const char *)start + done;
        result = GLH_SYSCALL(__NR_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0));
        if (result < 0)
            return result;
    }
    return 0;
}
