/* Annotations for glheap, the data-centric memory profiler. MIT licence.
 *
 * For C and C++. There is nothing to link, and when libglheap.so is not preloaded a call costs a
 * load and a branch. Define GLHEAP_DISABLE to compile the calls away. Any thread may call them. A
 * wrong call is counted in the report and has no other effect. Names are copied, and cut at 255
 * bytes.
 */
#ifndef GLHEAP_H
#define GLHEAP_H

#include <dlfcn.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The memory is never read, so it may be fresh; gcc would warn of that. */
#if __GNUC__ >= 11 && !defined(__clang__)
#define GLHEAP_UNREAD __attribute__((access(none, 1)))
#else
#define GLHEAP_UNREAD
#endif

/* What the library exports as glheap_calls_1. Use the functions below. */
struct glheap_calls {
    GLHEAP_UNREAD void (*name)(const void *block, const char *name);
    GLHEAP_UNREAD void (*declare)(const void *start, size_t bytes, const char *name);
    GLHEAP_UNREAD void (*release)(const void *start);
    void (*phase)(const char *name);
    void (*set_paused)(int paused);
};

/* Looked up by name, since a weak symbol stays unbound in a program that is not PIE. */
static __inline__ const struct glheap_calls *glheap_library(void)
{
#ifdef GLHEAP_DISABLE
    return NULL;
#else
    static char absent;
    static void *known;
    void *calls = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (__builtin_expect(!calls, 0)) {
        calls = dlsym(NULL /* RTLD_DEFAULT */, "glheap_calls_1");
        if (!calls) {
            dlerror();
            calls = &absent;
        }
        __atomic_store_n(&known, calls, __ATOMIC_RELAXED);
    }
    return calls == &absent ? NULL : (const struct glheap_calls *)calls;
#endif
}

/* Names the heap block, mapping or declared block that holds `block`, until it is freed or
 * reallocated. Blocks with one name are one object. */
GLHEAP_UNREAD static __inline__ void glheap_name(const void *block, const char *name)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->name(block, name);
}

/* Declares a block of the program's own pool or arena. It may not overlap another declared one. */
GLHEAP_UNREAD static __inline__ void glheap_declare(const void *start, size_t bytes,
                                                    const char *name)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->declare(start, bytes, name);
}

/* Releases the block that was declared at `start`. Freeing or unmapping an arena releases all the
 * blocks in it. */
GLHEAP_UNREAD static __inline__ void glheap_release(const void *start)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->release(start);
}

/* Begins a phase of the whole process, which lasts until the next one. */
static __inline__ void glheap_phase(const char *name)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->phase(name);
}

/* Stops sampling, simulating and tracing in the whole process. Blocks are still tagged. */
static __inline__ void glheap_pause(void)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->set_paused(1);
}

/* Undoes any number of pauses. */
static __inline__ void glheap_resume(void)
{
    const struct glheap_calls *calls = glheap_library();
    if (calls)
        calls->set_paused(0);
}

#ifdef __cplusplus
}
#endif

#endif
