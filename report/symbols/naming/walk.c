#include "report/symbols/naming/walk.h"

enum { SHARED_BY = 2, WIDELY_SHARED_BY = 8 };

struct chain {
    const struct glh_binary_address *stack;
    size_t depth, read;
    glh_caller_counter *count_callers;
    void *data;
    const struct glh_call_site *calls[GLH_MAX_DEPTH + GLH_MAX_TAIL_CALLS];
    size_t frame_of[GLH_MAX_DEPTH + GLH_MAX_TAIL_CALLS];
    size_t count;
};

static const struct glh_carrier result = {
    .is_result = true, .argument = -1, .position = GLH_NO_POSITION};

static const struct glh_call_site *call_in(struct chain *chain, size_t index)
{
    while (index >= chain->count && chain->read < chain->depth && chain->count < GLH_MAX_DEPTH) {
        const struct glh_binary_address *frame = &chain->stack[chain->read++];
        if (!frame->binary)
            continue;
        const struct glh_call_site *found[1 + GLH_MAX_TAIL_CALLS] = {
            glh_call_at(frame->binary, frame->address)};
        const struct glh_call_site *inner = chain->count ? chain->calls[chain->count - 1] : NULL;
        for (size_t i = 1 + glh_call_tails(found[0], inner, found + 1); i--;) {
            chain->frame_of[chain->count] = chain->read - 1;
            chain->calls[chain->count++] = found[i];
        }
    }
    return index < MIN(chain->count, GLH_MAX_DEPTH) ? chain->calls[index] : NULL;
}

/* With no DWARF, a wrapper is a function that many share, or a library's, and whose code returns
 * the block to a caller that uses it. One that only such a wrapper calls is one too. */
static bool is_bare_wrapper(struct chain *chain, size_t index)
{
    bool is_shared = false;
    for (const struct glh_call_site *caller; (caller = call_in(chain, index + 1)); index++) {
        const struct glh_summary *summary = glh_summary_of(chain->calls[index], &result);
        size_t callers =
            chain->count_callers ? chain->count_callers(chain->frame_of[index], chain->data) : 0;
        if (!summary->out.is_result)
            return summary->is_lost && callers >= WIDELY_SHARED_BY;
        if (glh_is_runtime(caller->binary))
            return false;
        is_shared |= callers >= SHARED_BY || caller->binary != summary->call->binary;
        if (caller->levels[0].role != GLH_ROLE_BARE)
            return is_shared || caller->levels[0].role == GLH_ROLE_SYSTEM;
        if (is_shared && glh_summary_of(caller, &result)->is_used)
            return true;
    }
    return false;
}

void glh_walk_stack(const struct glh_binary_address *calls, size_t count,
                    glh_caller_counter *count_callers, void *data, struct glh_block_walk *walk)
{
    struct chain chain; /* its arrays are large, and are not zeroed */
    chain.stack = calls;
    chain.depth = count;
    chain.read = chain.count = walk->count = 0;
    chain.count_callers = count_callers;
    chain.data = data;
    struct glh_carrier carrier = result;
    bool has_hop = false;
    walk->is_open = true;
    for (const struct glh_call_site *call;
         walk->is_open && (call = call_in(&chain, walk->count));) {
        if (has_hop && glh_is_runtime(call->binary) && !carrier.is_library &&
            !glh_name_is(GLH_STANDARD_NAME, call->levels[0].location->function))
            break; /* main, a thread routine or a callback */
        const struct glh_summary *summary = glh_summary_of(call, &carrier);
        bool is_bare = call->levels[call->level_count - 1].role == GLH_ROLE_BARE;
        bool was_result = carrier.is_result;
        has_hop |= summary->hop_count > 0;
        carrier = summary->out;
        if (is_bare)
            carrier = was_result && is_bare_wrapper(&chain, walk->count) ? result
                                                                         : (struct glh_carrier){0};
        walk->summaries[walk->count++] = summary;
        walk->is_open = carrier.is_result || carrier.is_parameter || !has_hop ||
                        (carrier.is_library && !carrier.has_owner);
    }
    walk->calls_read = chain.read;
}
