#include "preload/sample/targets.h"

#include <sys/resource.h>

#include "preload/core/state.h"
#include "preload/heap/allocator.h"
#include "preload/heap/contexts.h"
#include "preload/unwind/walk.h"

enum {
    MOST_FRAMES_TO_A_LOCAL = 256,
    USUAL_STACK_BYTES = 8 << 20,
    LARGEST_STACK_BYTES = 1 << 30,
    ARGUMENT_BYTES = 128 * 1024, /* above the first frame */
    CONTROL_BLOCK_BYTES = 2048,
    CHUNK_OVERHEAD = 32, /* glibc's header and padding */
};

extern void *__libc_stack_end, *__curbrk;

static uintptr_t first_break, main_stack_bytes;

void glh_targets_start(void)
{
    struct rlimit limit = {USUAL_STACK_BYTES, USUAL_STACK_BYTES};
    GLH_SYSCALL(__NR_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    main_stack_bytes = GLH_MIN(limit.rlim_cur, LARGEST_STACK_BYTES);
    first_break = (uintptr_t)GLH_SYSCALL(__NR_brk, 0);
}

static bool set_target(struct glh_sample *sample, enum glh_target target, uint32_t context,
                       uintptr_t origin)
{
    sample->target = target;
    sample->owner = context;
    sample->offset = origin ? (int64_t)(sample->address - origin) : 0;
    return true;
}

static uint32_t written_context(uint32_t id)
{
    struct glh_context *context = glh_context_with_id(id);
    return context && glh_context_write(context) ? id : 0;
}

static bool find_in_block(struct glh_sample *sample, enum glh_layer outermost)
{
    enum glh_layer layer;
    struct glh_live_block block = glh_block_at(sample->address, &layer);
    if (!block.context || layer > outermost)
        return false;
    if (block.context == GLH_ALLOCATORS_OWN)
        return set_target(sample, GLH_TARGET_ALLOCATOR, 0, 0);
    sample->block_bytes = block.bytes;
    return written_context(block.context) &&
           set_target(sample, GLH_TARGET_BLOCK, block.context, block.start);
}

static bool is_on_main_stack(uintptr_t address)
{
    return (uintptr_t)__libc_stack_end + ARGUMENT_BYTES - address <
           main_stack_bytes + ARGUMENT_BYTES;
}

static bool find_in_own_frames(const struct glh_sampled_thread *sampled,
                               const struct glh_raw_sample *raw, struct glh_sample *sample)
{
    struct glh_walk walk = glh_sample_walk(raw);
    if (sample->address - (walk.registers.sp - GLH_RED_ZONE) >= LARGEST_STACK_BYTES)
        return false;
    for (int depth = 0; depth < MOST_FRAMES_TO_A_LOCAL; depth++) {
        const struct glh_rule *rule = glh_rule_for(walk.registers.pc);
        if (!rule || glh_rule_is_signal(rule))
            return false;
        uintptr_t end = glh_frame_end(&walk, rule);
        bool has_caller = glh_sample_walk_step(&walk, rule, sampled);
        /* A large frame can reach past the copy of the stack. */
        end = has_caller ? walk.registers.sp : raw->stack ? end : 0;
        if (sample->address < end)
            return set_target(sample, GLH_TARGET_STACK,
                              glh_stack_write(glh_stack_of(&rule->id, 1, true)), end);
        if (!has_caller)
            return false;
    }
    return false;
}

static bool find_in_thread_locals(const struct glh_thread_state *thread, struct glh_sample *sample)
{
    struct glh_loaded_module *module =
        glh_module_with_tls(thread->thread_pointer - sample->address);
    return module && set_target(sample, GLH_TARGET_THREAD_LOCAL, glh_module_id(module),
                                thread->thread_pointer - module->tls_offset);
}

static bool find_in_module(struct glh_sample *sample)
{
    struct glh_loaded_module *module = glh_module_at(sample->address);
    if (!module)
        return false;
    set_target(sample, GLH_TARGET_GLOBAL, glh_module_id(module), 0);
    sample->offset = (int64_t)(sample->address - module->record.bias);
    return true;
}

/* Another thread's locals, as in a parallel loop, or a frame that could not be reached. A thread's
 * control block, which holds the stack guard, lies at the top of its stack. */
static bool find_in_any_thread(struct glh_sample *sample)
{
    bool on_a_stack = is_on_main_stack(sample->address);
    GLH_EACH_LINKED (const struct glh_thread_state, thread, &glh_threads) {
        int tid = GLH_LOAD(thread->tid);
        uintptr_t below = thread->thread_pointer + CONTROL_BLOCK_BYTES - sample->address;
        if (tid <= 0 || below >= USUAL_STACK_BYTES)
            continue;
        if (find_in_thread_locals(thread, sample))
            return true;
        on_a_stack |= below <= CONTROL_BLOCK_BYTES || tid != glh_process.pid;
    }
    return on_a_stack && set_target(sample, GLH_TARGET_STACK, 0, 0);
}

/* Wide loads by memcpy and strlen begin a little before a block, or end a little after it. */
static bool find_under_wide_access(struct glh_sample *sample)
{
    if (sample->width < 16)
        return false;
    struct glh_live_block block =
        glh_blocks_find(&glh_process.heap, sample->address + sample->width - 1);
    if (!block.context)
        return false;
    sample->address = block.start;
    return find_in_block(sample, GLH_LAYER_HEAP);
}

static bool is_allocators_memory(uintptr_t address)
{
    if (glh_process.has_own_malloc)
        return false;
    return (address >= first_break && address < (uintptr_t)__curbrk) ||
           glh_blocks_find(&glh_process.heap, address + CHUNK_OVERHEAD).context ||
           glh_blocks_find(&glh_process.heap, address - CHUNK_OVERHEAD).context;
}

static void find_address(const struct glh_sampled_thread *sampled, const struct glh_raw_sample *raw,
                         struct glh_sample *sample)
{
    if (find_in_block(sample, GLH_LAYER_HEAP) || find_in_thread_locals(sampled->thread, sample) ||
        find_in_own_frames(sampled, raw, sample) || find_in_module(sample) ||
        find_under_wide_access(sample) || find_in_block(sample, GLH_LAYER_MAPPING) ||
        find_in_any_thread(sample))
        return;
    if (sample->recovery != GLH_ADDRESS_EXACT) {
        /* The guess leads nowhere, as at the end of a list. */
        sample->recovery = GLH_LOST_REGISTERS;
        sample->address = 0;
    } else {
        bool is_allocators = is_allocators_memory(sample->address);
        set_target(sample, is_allocators ? GLH_TARGET_ALLOCATOR : GLH_TARGET_UNKNOWN, 0, 0);
    }
}

/* perf_event samples our own work too, and the libraries that we call on the work stack. */
static bool is_our_work(struct glh_thread_state *thread, const struct glh_raw_sample *raw)
{
    uintptr_t sp = glh_interrupted_registers(raw->registers).sp;
    const stack_t *below = &thread->own_alternate_stack;
    return glh_is_our_code(raw->instruction) || (sp > (uintptr_t)below->ss_sp + below->ss_size &&
                                                 sp <= (uintptr_t)glh_work_stack_top(thread));
}

void glh_find_target(const struct glh_sampled_thread *sampled, const struct glh_raw_sample *raw,
                     struct glh_sample *sample)
{
    bool has_address =
        sample->recovery >= GLH_ADDRESS_EXACT && sample->recovery <= GLH_ADDRESS_OBJECT_ONLY;
    if (is_our_work(sampled->thread, raw) || (has_address && glh_is_our_memory(sample->address)))
        set_target(sample, GLH_TARGET_GLHEAP, 0, 0);
    else if (sampled->in_hook)
        set_target(sample, GLH_TARGET_ALLOCATOR, written_context(sampled->hook_context), 0);
    else if (glh_is_allocator_code(sample->instruction)) /* if from a ring, in the latest hook */
        set_target(sample, GLH_TARGET_ALLOCATOR,
                   raw->stack ? written_context(sampled->hook_context) : 0, 0);
    else if (has_address)
        find_address(sampled, raw, sample);
}
