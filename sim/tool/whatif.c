#include "sim/tool/whatif.h"

#include "arch_syscall.h"
#include "sim/tool/modules.h"
#include "sim/tool/objects.h"
#include "sim/whatif/study.h"

enum { SAMPLE_WEIGHT = 128, MOST_EARLY_BLOCKS = 1 << 16 };

bool glh_whatif_is_on;

static struct glh_study study;
static struct vki_sockaddr_un planner = {VKI_AF_UNIX};

/* Blocks since the last answer whose objects had no plan, in the order of their allocation. */
static struct glh_guest_range early_blocks[MOST_EARLY_BLOCKS];
static size_t early_count;

void glh_whatif_start(const char *option)
{
    if (!option)
        return;
    HChar *comma;
    size_t count = (size_t)VG_(strtoll10)(option, &comma);
    tl_assert(count <= GLH_MOST_CHANGES && glh_run.simulator.timing);
    VG_(strncpy)(planner.sun_path, comma + 1, sizeof planner.sun_path - 1);
    glh_study_init(&study, count, &glh_run.simulator);
    glh_whatif_is_on = true;
}

static const struct glh_studied_block *block_at(struct glh_studied_object *object, uint64_t address)
{
    const struct glh_studied_block *last = object->last;
    if (last && last->object == object && address - last->start < last->bytes)
        return last;
    struct glh_guest_range range = glh_object_at(address).range;
    if (object->bytes)
        range = (struct glh_guest_range){range.start + object->start, object->bytes};
    if (address - range.start >= range.bytes)
        return NULL;
    return object->last = glh_study_block(&study, object, range.start, range.bytes);
}

static bool is_libc(uint32_t number)
{
    static uint32_t last_number;
    static bool answer;
    if (number != last_number) {
        const struct glh_guest_module *module = glh_module_numbered(number);
        answer = module &&
                 (VG_(strstr)(module->path, "/libc.so") || VG_(strstr)(module->path, "/libc-2."));
        last_number = number;
    }
    return answer;
}

bool glh_whatif_access(const struct glh_site *site, uint64_t address, bool is_hit, bool is_timed)
{
    struct glh_row_key key = glh_counts_key(site->row);
    struct glh_studied_object *object = site->row->studied;
    if (!object || object->generation != study.generation)
        object = site->row->studied = glh_study_object(&study, key.b);
    enum glh_target target = glh_object_id_target(key.b);
    uint32_t module = glh_instruction_module(key.a);
    if (study.spares_allocator) {
        if (module != study.stretch.module)
            glh_study_enter_module(&study, module);
        study.stretch.accesses += study.stretch.accesses < UINT32_MAX;
    }
    struct glh_extent access = {address, address + site->head.last_byte};
    if (study.spares_allocator && target == GLH_TARGET_ALLOCATOR)
        glh_study_allocator_access(&study, access, is_timed);
    else if (object->is_moved)
        glh_study_access(&study, block_at(object, address), access, is_libc(module), is_timed);
    else
        glh_study_access(&study, NULL, access, false, is_timed);
    uint64_t weight = is_hit ? 1 : GLH_HEAVY;
    glh_study_weigh(&study, object, weight);
    return object->weight < GLH_QUESTION_WEIGHT && object->weight % SAMPLE_WEIGHT < weight;
}

void glh_whatif_run(const struct glh_code_path *path, uint64_t wrong_guesses, uint64_t weight)
{
    for (size_t i = 0; i < study.count; i++)
        glh_trial_run(study.trials[i], path, wrong_guesses, weight);
}

void glh_whatif_switch_thread(uint32_t thread)
{
    for (size_t i = 0; i < study.count; i++)
        glh_delays_switch_thread(&study.trials[i]->timing->pipeline.delays, thread);
}

static struct glh_studied_object *owner_of(struct glh_guest_range block)
{
    return glh_study_object(&study, glh_object_id_owned(GLH_TARGET_BLOCK, block.owner));
}

void glh_whatif_add_block(struct glh_guest_range block)
{
    if (!glh_whatif_is_on || !block.bytes)
        return;
    struct glh_studied_object *object = owner_of(block);
    glh_study_free(&study, block.start);
    glh_study_weigh(&study, object, GLH_HEAVY);
    if (object->is_moved) {
        glh_study_allocate(&study, object, block.start, block.bytes);
        return;
    }
    glh_study_forget(&study, block.start);
    if (object->weight <= GLH_QUESTION_WEIGHT * 8 && early_count < MOST_EARLY_BLOCKS)
        early_blocks[early_count++] = block;
}

void glh_whatif_remove_block(uint64_t start)
{
    glh_study_free(&study, start);
}

static bool receive(long socket, struct glh_plan *plan)
{
    for (size_t got = 0; got < sizeof *plan;) {
        long more = GLH_SYSCALL(__NR_read, socket, (char *)plan + got, sizeof *plan - got);
        if (more <= 0 && more != -VKI_EINTR)
            return false;
        got += (size_t)VG_MAX(more, 0);
    }
    return true;
}

/* With no answer nothing is moved, which glheap sees in the counts. */
static void ask(void)
{
    static struct glh_plan plan;
    uint64_t pid = (uint64_t)VG_(getpid)();
    long socket = GLH_SYSCALL(__NR_socket, VKI_AF_UNIX, VKI_SOCK_STREAM, 0);
    glh_study_begin_answer(&study);
    if (socket < 0)
        return;
    if (GLH_SYSCALL(__NR_connect, socket, &planner, sizeof planner) == 0 &&
        GLH_SYSCALL(__NR_sendto, socket, &pid, sizeof pid, VKI_MSG_NOSIGNAL, 0, 0) == sizeof pid)
        while (receive(socket, &plan))
            glh_study_add_plan(&study, &plan);
    GLH_SYSCALL(__NR_close, socket);
}

void glh_whatif_catch_up(void)
{
    if (!study.has_question || !glh_run_writer() || glh_run.thread->own_work)
        return;
    ask();
    for (size_t i = 0; i < early_count; i++) {
        struct glh_guest_range block = early_blocks[i], now = glh_object_at(block.start).range;
        const struct glh_studied_object *object = owner_of(block);
        if (object->is_moved && now.start == block.start && now.owner == block.owner)
            glh_study_block(&study, object, now.start, now.bytes);
    }
    early_count = 0;
}

void glh_whatif_flush(void)
{
    if (!glh_whatif_is_on)
        return;
    static struct glh_trial_totals flushed;
    const struct glh_timing *present = glh_run.simulator.timing;
    glh_study_flush(&study, &glh_run.simulator.sink,
                    (struct glh_trial_totals){.ticks = present->ticks - flushed.ticks,
                                              .faults = present->faults - flushed.faults});
    flushed = (struct glh_trial_totals){.ticks = present->ticks, .faults = present->faults};
}
