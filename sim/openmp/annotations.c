/* Preloaded by `glheap check --races`. GCC's OpenMP runtime synchronises with futexes, which
 * Helgrind cannot see, so these wrappers tell it what each construct orders. */
#include <helgrind.h>
#include <stdint.h>

#define WRAPPER(name) I_WRAP_SONAME_FNNAME_ZU(libgompZa, name)

typedef uintptr_t word;

/* Only the addresses of the chars matter. A thread is never two barriers ahead of another. */
struct region {
    void (*function)(void *);
    void *data;
    char start, end, barriers[2], ordered;
};

static __thread struct member {
    struct region *region;
    unsigned barriers_passed;
} self __attribute__((tls_model("initial-exec")));

static char critical_section, atomic_section;

static void run_in_team(struct region *region)
{
    ANNOTATE_HAPPENS_AFTER(&region->start);
    struct member outer = self;
    self = (struct member){region, 0};
    region->function(region->data);
    self = outer;
    ANNOTATE_HAPPENS_BEFORE(&region->end);
}

static void end_region(struct region *region)
{
    ANNOTATE_HAPPENS_AFTER(&region->end);
    for (char *event = &region->start; event <= &region->ordered; event++)
        ANNOTATE_HAPPENS_BEFORE_FORGET_ALL(event);
}

/* None has more than eight arguments, and passing more than it has does no harm. */
#define PARALLEL(name)                                                                             \
    void WRAPPER(name)(void (*function)(void *), void *data, word c, word d, word e, word f,       \
                       word g, word h)                                                             \
    {                                                                                              \
        OrigFn real;                                                                               \
        VALGRIND_GET_ORIG_FN(real);                                                                \
        struct region region = {function, data};                                                   \
        ANNOTATE_HAPPENS_BEFORE(&region.start);                                                    \
        word result;                                                                               \
        CALL_FN_W_8W(result, real, run_in_team, &region, c, d, e, f, g, h);                        \
        (void)result;                                                                              \
        end_region(&region);                                                                       \
    }

PARALLEL(GOMP_parallel)
PARALLEL(GOMP_parallel_sections)
PARALLEL(GOMP_parallel_loop_static)
PARALLEL(GOMP_parallel_loop_dynamic)
PARALLEL(GOMP_parallel_loop_guided)
PARALLEL(GOMP_parallel_loop_runtime)
PARALLEL(GOMP_parallel_loop_nonmonotonic_dynamic)
PARALLEL(GOMP_parallel_loop_nonmonotonic_guided)
PARALLEL(GOMP_parallel_loop_nonmonotonic_runtime)
PARALLEL(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* Runs `before`, the function, and `after`, which can see its `argument` and `result`. */
#define AROUND(name, before, after)                                                                \
    word WRAPPER(name)(word argument)                                                              \
    {                                                                                              \
        OrigFn real;                                                                               \
        VALGRIND_GET_ORIG_FN(real);                                                                \
        word result;                                                                               \
        before;                                                                                    \
        CALL_FN_W_W(result, real, argument);                                                       \
        after;                                                                                     \
        return result;                                                                             \
    }

static void release(const void *event)
{
    if (event)
        ANNOTATE_HAPPENS_BEFORE(event);
}

static void acquire(const void *event)
{
    if (event)
        ANNOTATE_HAPPENS_AFTER(event);
}

static char *barrier(void)
{
    return self.region ? &self.region->barriers[self.barriers_passed % 2] : 0;
}

static void pass_barrier(void)
{
    acquire(barrier());
    self.barriers_passed++;
}

#define BARRIER(name) AROUND(name, release(barrier()), pass_barrier())
BARRIER(GOMP_barrier)
BARRIER(GOMP_barrier_cancel)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_loop_end_cancel)
BARRIER(GOMP_sections_end)
BARRIER(GOMP_sections_end_cancel)
BARRIER(GOMP_single_copy_end)

/* The one thread that gets 0 has yet to reach the barrier. */
AROUND(GOMP_single_copy_start, release(barrier()), result ? pass_barrier() : (void)0)

#define EXCLUSIVE(start, end, event)                                                               \
    AROUND(start, (void)0, acquire(event))                                                         \
    AROUND(end, release(event), (void)0)
EXCLUSIVE(GOMP_critical_start, GOMP_critical_end, &critical_section)
EXCLUSIVE(GOMP_critical_name_start, GOMP_critical_name_end, (void *)argument)
EXCLUSIVE(GOMP_atomic_start, GOMP_atomic_end, &atomic_section)
EXCLUSIVE(GOMP_ordered_start, GOMP_ordered_end, self.region ? &self.region->ordered : 0)

/* By patterns, which cover the nestable locks, Fortran's names and the symbols' versions. */
#undef WRAPPER
#define WRAPPER(name) I_WRAP_SONAME_FNNAME_ZZ(libgompZa, name)
EXCLUSIVE(ompZusetZaZulockZa, ompZuunsetZaZulockZa, (void *)argument)
AROUND(ompZutestZaZulockZa, (void)0, acquire((int)result ? (void *)argument : 0))
