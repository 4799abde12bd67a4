/* An allocator to preload after the library. It unwinds each call with libgcc, and at exit writes
 * to witness.PID a line for each stack: its count and its return addresses. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { DEPTH = 16, STACKS = 1 << 20 };

void *__libc_malloc(size_t bytes), *__libc_calloc(size_t count, size_t each),
    *__libc_realloc(void *block, size_t bytes);

static struct stack {
    uintptr_t frames[DEPTH];
    uint64_t depth, count;
} stacks[STACKS];
static char lock;
static __thread __attribute__((tls_model("initial-exec"))) int is_inside;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct stack *stack = argument;
    int is_interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted);
    pc += (uintptr_t)is_interrupted;
    struct dl_find_object found;
    if (_dl_find_object((void *)(pc - 1), &found) != 0)
        return _URC_END_OF_STACK;
    const char *name = found.dlfo_link_map->l_name;
    if (!strstr(name, "witness") && !strstr(name, "libglheap"))
        stack->frames[stack->depth++] = pc;
    return stack->depth < DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void *noted(void *block)
{
    if (!block || is_inside)
        return block;
    is_inside = 1;
    struct stack now = {0};
    _Unwind_Backtrace(add_frame, &now);
    uint64_t hash = 0;
    for (int i = 0; i < DEPTH; i++)
        hash = (hash + now.frames[i]) * 0x9e3779b97f4a7c15;
    while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE))
        usleep(1);
    size_t at = (hash >> 32) % STACKS;
    while (stacks[at].count && memcmp(stacks[at].frames, now.frames, sizeof now.frames) != 0)
        at = (at + 1) % STACKS;
    now.count = stacks[at].count + 1;
    stacks[at] = now;
    __atomic_clear(&lock, __ATOMIC_RELEASE);
    is_inside = 0;
    return block;
}

void *malloc(size_t bytes)
{
    return noted(__libc_malloc(bytes));
}

void *calloc(size_t count, size_t each)
{
    return noted(__libc_calloc(count, each));
}

void *realloc(void *block, size_t bytes)
{
    return noted(__libc_realloc(block, bytes));
}

__attribute__((destructor)) static void write_stacks(void)
{
    is_inside = 1;
    char path[32];
    snprintf(path, sizeof path, "witness.%d", getpid());
    FILE *file = fopen(path, "w");
    for (const struct stack *stack = stacks; stack < stacks + STACKS; stack++) {
        if (!stack->count)
            continue;
        fprintf(file, "%lu", stack->count);
        for (uint64_t i = 0; i < stack->depth; i++)
            fprintf(file, " %lu", stack->frames[i]);
        fputc('\n', file);
    }
    fclose(file);
}
