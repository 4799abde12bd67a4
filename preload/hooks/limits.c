/* The calls that set the program's limits, and mlockall, which would spend one on our memory. */
#include <errno.h>

#include "preload/core/next.h"
#include "preload/core/output.h"
#include "preload/leak/maps.h"
#include "preload/process.h"
#include "preload/thread.h"
#include "preload/unwind/modules.h"

static void before_limit(int resource)
{
    if (resource == RLIMIT_NOFILE || resource == RLIMIT_FSIZE)
        glh_process_keep_output();
}

static int after_limit(int resource, int result)
{
    if (result == 0 && (resource == RLIMIT_AS || resource == RLIMIT_DATA) &&
        glh_process_ready_here()) {
        uint64_t limit = glh_memory_limit();
        glh_output_fit(limit);
        glh_threads_fit(limit);
    }
    return result;
}

GLH_EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
    before_limit(resource);
    return after_limit(resource, GLH_NEXT(setrlimit)(resource, limit));
}

GLH_EXPORT int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit)
{
    return setrlimit(resource, (const struct rlimit *)limit);
}

GLH_EXPORT int prlimit(pid_t pid, enum __rlimit_resource resource, const struct rlimit *limit,
                       struct rlimit *before)
{
    if (!limit)
        return GLH_NEXT(prlimit)(pid, resource, limit, before);
    before_limit(resource);
    return after_limit(resource, GLH_NEXT(prlimit)(pid, resource, limit, before));
}

GLH_EXPORT int prlimit64(pid_t pid, enum __rlimit_resource resource, const struct rlimit64 *limit,
                         struct rlimit64 *before)
{
    return prlimit(pid, resource, (const struct rlimit *)limit, (struct rlimit *)before);
}

struct locking {
    unsigned flags; /* of mlock2 */
    uint64_t bytes;
    bool is_refused;
};

static bool is_the_programs(struct glh_span span)
{
    return !glh_is_our_memory(span.start) && !(span.start >> GLH_WIDEST_ADDRESS_BITS) &&
           !(glh_is_our_code(span.start) && glh_is_our_code(span.end - glh_page_bytes()));
}

static void lock(struct glh_span span, const char *rights, const char *name, void *context)
{
    (void)rights, (void)name;
    struct locking *locking = context;
    if (!is_the_programs(span) || locking->is_refused)
        return;
    locking->bytes += span.end - span.start;
    long result = GLH_SYSCALL(__NR_mlock2, span.start, span.end - span.start, locking->flags);
    /* Otherwise a page could not be read in, which mlockall ignores too. */
    locking->is_refused =
        result != 0 && locking->flags && locking->bytes > glh_limit(RLIMIT_MEMLOCK);
}

static int lock_current(int flags)
{
    /* As in the kernel, nothing is read in until all is known to be within the limit. */
    struct locking locking = {MLOCK_ONFAULT};
    if (!glh_limit(RLIMIT_MEMLOCK) || !glh_maps_visit(lock, &locking))
        return glh_next.mlockall(flags);
    if (locking.is_refused || glh_locks_new_mappings)
        GLH_SYSCALL(__NR_munlockall);
    if (locking.is_refused) {
        if (glh_locks_new_mappings)
            glh_next.mlockall(MCL_FUTURE);
        return (int)glh_libc_result(-ENOMEM);
    }
    int result = flags & MCL_FUTURE ? glh_next.mlockall(flags & ~MCL_CURRENT) : 0;
    glh_maps_visit(lock, &(struct locking){flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0});
    return result;
}

GLH_EXPORT int mlockall(int flags)
{
    if (!glh_process_ready_here() || glh_process.files_forbidden || glh_process.locking_forbidden ||
        glh_process.extras & GLH_SIMULATED || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
        return GLH_NEXT(mlockall)(flags);
    glh_process_keep_output();
    int result = flags & MCL_CURRENT ? lock_current(flags) : glh_next.mlockall(flags);
    if (result == 0)
        GLH_STORE(glh_locks_new_mappings, (flags & MCL_FUTURE) != 0);
    return result;
}
