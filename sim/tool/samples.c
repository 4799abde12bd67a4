#include "sim/tool/samples.h"

#include "sim/tool/modules.h"
#include "sim/tool/objects.h"
#include "sim/tool/threads.h"

/* More than the calls that one superblock can chase through, with our library's frames. */
enum { SPARE_FRAMES = 6, MAX_FRAMES = GLH_MAX_DEPTH + SPARE_FRAMES };

struct stack {
    uint32_t count;
    struct {
        glh_instruction_id place; /* as in struct glh_frame: one past what is running */
        uint64_t cfa;             /* 0 if unknown */
    } frames[MAX_FRAMES + 1];
};

static struct glh_counts frame_ids = GLH_COUNTS_OF(uint32_t);

void glh_samples_forget_stacks(void)
{
    glh_counts_clear(&frame_ids);
}

static void unwind(struct stack *stack, ThreadId thread, glh_instruction_id place, int frames_since)
{
    Addr addresses[MAX_FRAMES], pointers[MAX_FRAMES];
    UInt count =
        VG_(get_StackTrace)(thread, addresses, glh_run.depth + SPARE_FRAMES, pointers, NULL, 0);
    stack->frames[0].place = place + 1;
    stack->frames[0].cfa = 0;
    stack->count = 1;
    for (UInt i = (UInt)(1 + frames_since); i < count; i++) {
        /* Valgrind gives each return address less 1. */
        uint64_t address = addresses[i] + (i > 0);
        const struct glh_guest_module *module = glh_module_at(address - 1);
        if (!stack->frames[stack->count - 1].cfa)
            stack->frames[stack->count - 1].cfa = pointers[i];
        if (!module)
            return;
        if (!module->is_ours) {
            stack->frames[stack->count].place = glh_instruction_at(module->number, address);
            stack->frames[stack->count++].cfa = 0;
        }
    }
}

static void unwind_waiting(struct stack *stack, ThreadId thread)
{
    uint64_t address = VG_(get_IP)(thread);
    const struct glh_guest_module *module = glh_module_at(address);
    unwind(stack, thread, glh_instruction_at(module ? module->number : 0, address), 0);
}

/* The id of the stack from frame `first` outwards, or of as much as the recording has room for. */
static uint32_t write_stack(const struct stack *stack, uint32_t first)
{
    uint32_t inner = 0;
    for (uint32_t i = first; i < stack->count && i - first < glh_run.depth; i++) {
        glh_instruction_id place = stack->frames[i].place;
        uint32_t *id = glh_counts_at(&frame_ids, (struct glh_row_key){place, inner});
        struct glh_frame frame = {GLH_FIRST_TOOL_ID + (uint32_t)frame_ids.count, inner,
                                  glh_instruction_address(place),
                                  glh_module_id(glh_instruction_module(place))};
        if (!*id && glh_writer_has_room(glh_run_writer()) &&
            glh_write(glh_run_writer(), GLH_CHUNK_FRAMES, &frame))
            *id = frame.id;
        if (!*id)
            break;
        inner = *id;
    }
    return inner;
}

static void place_in_stack(struct glh_sample *sample, const struct stack *stack)
{
    uint32_t frame = 0;
    while (frame < stack->count && stack->frames[frame].cfa <= sample->address)
        frame++;
    if (frame < stack->count) {
        sample->owner = write_stack(stack, frame);
        sample->offset = (int64_t)(sample->address - stack->frames[frame].cfa);
    }
}

void glh_take_sample(const struct glh_site *site, uint64_t address, struct glh_outcome outcome,
                     uint64_t period, int frames_since)
{
    static struct stack stack;
    if (!glh_run_writer())
        return;
    unwind(&stack, glh_run.thread->number, glh_counts_key(site).a, frames_since);
    struct glh_object_at object = glh_object_at(address);
    struct glh_sample sample = {.tid = glh_run.thread->tid,
                                .stack = write_stack(&stack, 1),
                                .time_ns = glh_monotonic_ns() - glh_run.origin_ns,
                                .period = period,
                                .address = address,
                                .owner = glh_object_id_owner(object.object_id),
                                .width = (uint8_t)(site->head.last_byte + 1),
                                .recovery = GLH_ADDRESS_EXACT};
    enum glh_target target = glh_object_id_target(object.object_id);
    if (sample.owner)
        sample.offset = (int64_t)(address - object.range.start);
    if (target == GLH_TARGET_BLOCK)
        sample.block_bytes = object.range.bytes;
    if (target == GLH_TARGET_STACK && object.range.owner != glh_run.thread->number)
        unwind_waiting(&stack, object.range.owner);
    if (target == GLH_TARGET_STACK)
        place_in_stack(&sample, &stack);
    glh_thread_write_name();
    glh_simulator_write_sample(&glh_run.simulator, &sample, site->row, outcome);
}
