#include "preload/unwind/frames.h"

#include "preload/core/memory.h"
#include "preload/core/output.h"
#include "preload/core/state.h"

enum { FILE_BYTES_A_FRAME = 80, MAX_FRAMES = 1 << 22 };

/* The first frames go in a small table, so that a small program touches little memory. */
enum { EARLY_FRAMES = 1 << 14, PAGE_NODES = 1 << 11 };
static uint32_t early_buckets[1 << 13];
static struct late {
    uint32_t buckets[1 << 17];
} * late;
static struct glh_stack_node *pages[MAX_FRAMES / PAGE_NODES + 1];
static uint32_t last_node;

static struct glh_stack_node *node_with_id(uint32_t id)
{
    return id ? &pages[id / PAGE_NODES][id % PAGE_NODES] : NULL;
}

struct glh_stack_node *glh_inner_node(const struct glh_stack_node *node)
{
    return node_with_id(node->inner);
}

static uint64_t key_of(uint32_t inner, uintptr_t pc)
{
    return pc ^ (uint64_t)inner << 28;
}

static bool is_frame(const struct glh_stack_node *node, uint32_t inner, uintptr_t pc)
{
    return node->inner == inner && node->rule->pc == pc &&
           !(GLH_PEEK(glh_module_unloads) && node->rule->module->unloaded);
}

static struct glh_stack_node *find_in(const uint32_t *bucket, uint32_t inner, uintptr_t pc)
{
    struct glh_stack_node *node = node_with_id(GLH_LOAD(*bucket));
    while (node && !is_frame(node, inner, pc))
        node = node_with_id(node->next);
    return node;
}

static struct glh_stack_node *find_node(const struct glh_stack_node *inner, uintptr_t pc)
{
    uint32_t id = inner ? inner->id : 0;
    struct glh_stack_node *node = inner ? node_with_id(GLH_LOAD(inner->first_outer)) : NULL;
    if (inner && (!node || is_frame(node, id, pc)))
        return node;
    struct late *table = GLH_LOAD(late);
    node = id <= EARLY_FRAMES ? find_in(GLH_BUCKET(early_buckets, key_of(id, pc)), id, pc) : NULL;
    return node || !table ? node : find_in(GLH_BUCKET(table->buckets, key_of(id, pc)), id, pc);
}

struct glh_stack_node *glh_node_add(struct glh_stack_node *inner, const struct glh_rule *rule,
                                    bool for_sample)
{
    /* Finding the rule may have brought a module back, and its frames with it. */
    struct glh_stack_node *known = find_node(inner, rule->pc);
    if (known)
        return known;
    uint32_t limit = GLH_MIN(glh_output.bytes / FILE_BYTES_A_FRAME, MAX_FRAMES);
    uint32_t depth = inner ? inner->depth + 1U : 1;
    uint32_t id =
        glh_next_id(&last_node, for_sample ? limit / 8 * 5 : glh_share_for_depth(limit, depth));
    bool is_late = id > EARLY_FRAMES;
    if (!id || (is_late && !glh_allocate_once((void **)&late, sizeof *late)))
        return NULL;
    if (!glh_allocate_once((void **)&pages[id / PAGE_NODES], PAGE_NODES * sizeof **pages))
        return NULL;
    struct glh_stack_node *node = node_with_id(id);
    *node = (struct glh_stack_node){rule, id, depth, inner ? inner->id : 0};
    uint64_t key = key_of(node->inner, rule->pc);
    uint32_t none = 0;
    if (!inner || !GLH_SWAP_IF(inner->first_outer, &none, id))
        glh_push_id(is_late ? GLH_BUCKET(late->buckets, key) : GLH_BUCKET(early_buckets, key),
                    &node->next, id);
    return node;
}

const struct glh_rule *glh_stack_extend(struct glh_stack_node **stack, uintptr_t pc,
                                        bool for_sample)
{
    struct glh_stack_node *node = find_node(*stack, pc);
    if (!node) {
        const struct glh_rule *rule = glh_rule_for(pc);
        if (!rule || glh_is_our_code(pc))
            return rule;
        node = glh_node_add(*stack, rule, for_sample);
    }
    if (!node) {
        glh_count(GLH_LOST_STACKS, 1);
        return NULL;
    }
    *stack = node;
    return node->rule;
}

static bool write_node(struct glh_stack_node *node)
{
    struct glh_frame frame = {.id = node->id,
                              .inner = node->inner,
                              .address = node->rule->pc,
                              .module = glh_module_id(node->rule->module)};
    if (!glh_write(&glh_output.writer, GLH_CHUNK_FRAMES, &frame))
        return false;
    GLH_STORE(node->written_in, glh_process.generation);
    return true;
}

static bool is_written(const struct glh_stack_node *node)
{
    return !node || GLH_LOAD(node->written_in) == glh_process.generation;
}

uint32_t glh_stack_id(struct glh_stack_node *outermost)
{
    /* Innermost first, so that the file never holds a frame without those that it leads to. */
    while (!is_written(outermost)) {
        struct glh_stack_node *node = outermost;
        while (!is_written(glh_inner_node(node)))
            node = glh_inner_node(node);
        if (!write_node(node)) {
            glh_count(GLH_LOST_STACKS, 1);
            outermost = glh_inner_node(node);
        }
    }
    return outermost ? outermost->id : 0;
}
