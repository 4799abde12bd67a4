#include "sim/model/delays.h"

#include "sim/model/memory.h"

enum {
    TRAINING_RUN = 2, /* regular steps after which a prefetcher runs ahead */
    NEAR_LINES = 2,   /* the longest step of a stream */
    LINES_AHEAD = 8,  /* how far it runs ahead */
    ALIASING_BYTES = 2048,
    FRESH_ACCESSES = 1 << 16,
    DRAGGING_BYTES = 1024,
    WRITTEN_LINES = 4096,
    RECENT_TURNS = 256,
};

/* Valgrind runs threads in turns, where a machine runs them at once. So each write of one thread's
 * turn is set against one access to that line in the next thread's. */
struct glh_written_line {
    uint64_t line, moved_at;
    uint32_t thread, turn;
    uint32_t writes, foreign_writes;
};

static uint64_t spread(uint64_t key, uint64_t slots)
{
    return (key * 0x9e3779b97f4a7c15ULL >> 40) % slots;
}

static uint64_t distance(uint64_t step)
{
    return (int64_t)step < 0 ? -step : step;
}

static uint64_t page_of(const struct glh_delays *delays, uint64_t address)
{
    return address >> delays->caches->tlb.layout.line_shift;
}

void glh_delays_init(struct glh_delays *delays, const struct glh_latencies *machine,
                     const struct glh_hierarchy *caches)
{
    const struct glh_layout *l2 = &caches->l2.layout;
    uint64_t lines = l2->sets * l2->ways;
    delays->machine = machine;
    delays->caches = caches;
    glh_far_init(&delays->physical_l2,
                 (struct glh_shape){lines << l2->line_shift, l2->ways, 1ULL << l2->line_shift});
    delays->physical_l2.used_at = glh_sim_allocate(lines * sizeof(uint32_t));
}

void glh_delays_note_fault(struct glh_delays *delays, uint64_t address)
{
    uint64_t page = page_of(delays, address);
    delays->fresh[page % GLH_FRESH_PAGES].page = page;
    delays->fresh[page % GLH_FRESH_PAGES].clock = delays->caches->clock;
}

void glh_delays_switch_thread(struct glh_delays *delays, uint32_t thread)
{
    if (delays->thread && !delays->written)
        delays->written = glh_sim_allocate(WRITTEN_LINES * sizeof *delays->written);
    delays->thread = thread;
    delays->turn++;
}

/* Other work on the machine takes a part of L3, and in time pushes any line out. Neither limit is
 * sharp. A prefetcher that follows a short stride fetches the lines between too. */
static bool has_left_l3(const struct glh_delays *delays, const struct glh_timed_access *access,
                        uint64_t step)
{
    const struct glh_latencies *machine = delays->machine;
    const struct glh_layout *l3 = &delays->caches->l3.layout;
    uint64_t percent = 50 + spread(access->address, 101);
    uint64_t bytes =
        step <= DRAGGING_BYTES ? glh_later(step, 1ULL << l3->line_shift) : 1ULL << l3->line_shift;
    uint64_t kib = (access->outcome.age + 1) * l3->sets * bytes >> 10;
    return (machine->l3_kib && 200 * kib > (100 + percent) * machine->l3_kib) ||
           (machine->l3_life &&
            100ULL * access->outcome.idle * GLH_IDLE_TICKS > percent * machine->l3_life);
}

/* A real L2 goes by physical addresses. The kernel scatters pages, so a stride of whole pages meets
 * more of its sets than the counts assume. Only a reuse too near to be a miss of capacity counts,
 * since the accesses that were not timed are unknown here. */
static bool is_in_physical_l2(struct glh_delays *delays, uint64_t address)
{
    struct glh_far_cache *l2 = &delays->physical_l2;
    unsigned page_shift = delays->caches->tlb.layout.line_shift;
    uint64_t page = page_of(delays, address);
    uint64_t frame = page ^ spread(spread(page, 1 << 24) * page, 1 << 24);
    uint64_t physical = (frame << page_shift) + (address - (page << page_shift));
    l2->now = (uint32_t)(delays->caches->clock / GLH_MAX_WAYS);
    return glh_far_access(l2, physical >> l2->layout.line_shift).hit &&
           l2->last_idle < l2->layout.sets * l2->layout.ways;
}

static enum glh_sim_level real_level(struct glh_delays *delays,
                                     const struct glh_timed_access *access, uint64_t step)
{
    uint64_t page = page_of(delays, access->address);
    if (is_in_physical_l2(delays, access->address) || access->outcome.level == GLH_SIM_L2 ||
        (delays->fresh[page % GLH_FRESH_PAGES].page == page &&
         delays->caches->clock - delays->fresh[page % GLH_FRESH_PAGES].clock <
             FRESH_ACCESSES * GLH_MAX_WAYS))
        return GLH_SIM_L2;
    return has_left_l3(delays, access, step) ? GLH_SIM_DRAM : access->outcome.level;
}

/* Trains both prefetchers with a miss, and says which of them saw it coming. */
static enum glh_line_order order_of(struct glh_delays *delays, uint64_t address, uint64_t line,
                                    uint64_t instruction)
{
    typeof(&delays->streams[0]) stream =
        &delays->streams[spread(page_of(delays, address), GLH_STREAMS)];
    stream->run = distance(line - stream->line) <= NEAR_LINES ? stream->run + 1 : 0;
    stream->dense = distance(line - stream->line) == 1 ? stream->dense + 1 : 0;
    stream->line = line;

    typeof(&delays->strides[0]) stride = &delays->strides[spread(instruction, GLH_STRIDES)];
    unsigned shift = delays->caches->l1.layout.line_shift;
    uint64_t step = address - stride->address;
    stride->run = distance(step - stride->step) >> shift ? 0 : stride->run + 1;
    stride->address = address;
    stride->step = step;

    if (stride->run < TRAINING_RUN)
        return stream->run >= TRAINING_RUN ? GLH_STREAMED : GLH_RANDOM_LINES;
    if (distance(step) >> shift < NEAR_LINES || stream->dense >= TRAINING_RUN)
        return GLH_STREAMED;
    return step % ALIASING_BYTES ? GLH_STRIDED : GLH_ALIASED;
}

/* Requests queue in the order of the program, so that one whose address is late delays no other. */
static uint64_t take_turn(uint64_t *free_at, uint64_t wanted_at, uint64_t gap)
{
    uint64_t start = glh_later(*free_at, wanted_at);
    *free_at = start + gap;
    return start;
}

/* A stride's prefetcher asks for a line when the load of a few steps earlier issues. How few shows
 * in a chase, which has no other help: its `chased` for each line is that part of the latency. */
static uint64_t prefetched_at(const uint64_t issued[GLH_MOST_STEPS_AHEAD], uint64_t run,
                              uint64_t latency, uint64_t chased)
{
    uint64_t steps = glh_later(latency / glh_later(chased, 1), 1);
    steps = steps < GLH_MOST_STEPS_AHEAD ? steps : GLH_MOST_STEPS_AHEAD;
    steps = steps <= run ? steps : run + 1;
    return issued[(run + 1 - steps) % GLH_MOST_STEPS_AHEAD] + steps * chased;
}

static uint64_t fetch(struct glh_delays *delays, const struct glh_timed_access *access,
                      uint64_t line, struct glh_line_request request)
{
    const struct glh_latencies *machine = delays->machine;
    enum glh_line_order order = order_of(delays, access->address, line, request.instruction);
    typeof(&delays->strides[0]) stride = &delays->strides[spread(request.instruction, GLH_STRIDES)];
    stride->issued[stride->run % GLH_MOST_STEPS_AHEAD] = request.issued;
    uint64_t step = distance(stride->step);
    enum glh_sim_level level = real_level(delays, access, order == GLH_STRIDED ? step : 0);
    uint64_t chased = machine->lines[GLH_CHASES][order][level - GLH_SIM_L2];
    uint64_t gap =
        machine->lines[request.writes ? GLH_WRITES : GLH_READS][order][level - GLH_SIM_L2];
    if (order == GLH_RANDOM_LINES)
        return glh_later(take_turn(&delays->free_at[level], request.dispatched, gap),
                         request.issued) +
               chased;
    /* A prefetcher asks early, and hides the whole wait if a chase keeps up with plain reads. */
    uint64_t lead = LINES_AHEAD * gap;
    uint64_t start =
        take_turn(&delays->free_at[level], glh_later(request.dispatched, lead) - lead, gap);
    if (order != GLH_STREAMED && !request.writes)
        return glh_later(start + gap, prefetched_at(stride->issued, stride->run,
                                                    glh_latency_of(machine, level), chased));
    return glh_later(start + gap, request.issued + (chased > 2 * gap ? chased : machine->hit));
}

/* When the line is back from another core, or 0 if it is still here. Losing a line undoes the loads
 * that ran ahead, so nothing hides the wait. A core then keeps it for a short while. */
static uint64_t transfer(struct glh_delays *delays, uint64_t line, struct glh_line_request request)
{
    struct glh_written_line *known = &delays->written[spread(line, WRITTEN_LINES)];
    if (known->line != line) {
        if (request.writes && (known->writes + known->foreign_writes <= 1 ||
                               delays->turn - known->turn > RECENT_TURNS))
            *known = (struct glh_written_line){line, 0, delays->thread, delays->turn, 1};
        else if (request.writes && known->writes)
            known->writes--;
        return 0;
    }
    if (known->turn != delays->turn) {
        bool is_foreign =
            known->thread != delays->thread && delays->turn - known->turn <= RECENT_TURNS;
        *known = (struct glh_written_line){line,         0, delays->thread,
                                           delays->turn, 0, is_foreign ? known->writes : 0};
    }
    known->writes += request.writes;
    if (!known->foreign_writes)
        return 0;
    known->foreign_writes -= request.writes || !known->writes;
    uint64_t ticks = 2 * glh_latency_of(delays->machine, GLH_SIM_L3);
    if (request.oldest < known->moved_at + ticks / 4)
        return 0;
    return known->moved_at = glh_later(request.oldest, request.issued) + ticks;
}

uint64_t glh_delays_arrival(struct glh_delays *delays, const struct glh_timed_access *access,
                            struct glh_line_request request)
{
    const struct glh_latencies *machine = delays->machine;
    uint64_t line = access->address >> delays->caches->l1.layout.line_shift;
    if (access->outcome.tlb_miss)
        request.issued =
            glh_later(take_turn(&delays->walker_free_at, request.dispatched, machine->walk_gap),
                      request.issued) +
            machine->walk;
    typeof(&delays->recent[0]) recent = &delays->recent[line % GLH_RECENT_LINES];
    uint64_t back = delays->written ? transfer(delays, line, request) : 0;
    if (back || access->outcome.level != GLH_SIM_L1) {
        recent->line = line;
        recent->arrival = back ?: fetch(delays, access, line, request);
    }
    return glh_later(request.issued + machine->hit, recent->line == line ? recent->arrival : 0);
}
