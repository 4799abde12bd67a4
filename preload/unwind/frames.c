#include "preload/unwind/frames.h"

#include "preload/core/memory.h"
#include "preload/core/output.h"
#include "preload/core/state.h"

enum { FILE_BYTES_A_FRAME = 80, MAX_FRAMES = 1 << 22 };

/* The first frames go in a small table, so that a small program touches little memory. */
enum { EARLY_FRAMES = 1 << 15 };
static struct glh_link early_nodes[1 << 14];
static struct late {
    struct glh_link nodes[1 << 17];
} * late;
static uint32_t last_node;

static uint64_t key_of(const struct glh_stack_node *inner, uintptr_t pc)
{
    return pc ^ (uintptr_t)inner << 17;
}

static bool is_frame(const struct glh_stack_node *node, const struct glh_stack_node *inner,
                     uintptr_t pc)
{
    return node->pc == pc && node->inner == inner &&
           !(GLH_PEEK(glh_module_unloads) && node->rule->module->unloaded);
}

static struct glh_stack_node *find_in(const struct glh_link *bucket,
                                      const struct glh_stack_node *inner, uintptr_t pc)
{
    GLH_EACH_LINKED (struct glh_stack_node, node, bucket)
        if (is_frame(node, inner, pc))
            return node;
    return NULL;
}

struct glh_stack_node *glh_node_find(const struct glh_stack_node *inner, uintptr_t pc)
{
    struct glh_stack_node *first = inner ? GLH_LOAD(inner->first_outer) : NULL;
    if (inner && (!first || is_frame(first, inner, pc)))
        return first;
    struct late *table = GLH_LOAD(late);
    struct glh_stack_node *node = NULL;
    if (!inner || inner->id <= EARLY_FRAMES || !table)
        node = find_in(GLH_BUCKET(early_nodes, key_of(inner, pc)), inner, pc);
    return node || !table ? node : find_in(GLH_BUCKET(table->nodes, key_of(inner, pc)), inner, pc);
}

struct glh_stack_node *glh_node_add(struct glh_stack_node *inner, const struct glh_rule *rule,
                                    bool for_sample)
{
    /* Finding the rule may have brought a module back, and its frames with it. */
    struct glh_stack_node *known = glh_node_find(inner, rule->pc);
    if (known)
        return known;
    uint32_t limit = GLH_MIN(glh_output.bytes / FILE_BYTES_A_FRAME, MAX_FRAMES);
    uint32_t depth = inner ? inner->depth + 1U : 1;
    uint32_t id =
        glh_next_id(&last_node, for_sample ? limit / 8 * 5 : glh_share_for_depth(limit, depth));
    bool is_late = id > EARLY_FRAMES;
    if (!id || (is_late && !glh_allocate_once((void **)&late, sizeof *late)))
        return NULL;
    struct glh_stack_node *node = glh_allocate(sizeof *node);
    if (!node)
        return NULL;
    *node = (struct glh_stack_node){
        .pc = rule->pc, .inner = inner, .rule = rule, .id = id, .depth = depth};
    struct glh_stack_node *none = NULL;
    if (!inner || !GLH_SWAP_IF(inner->first_outer, &none, node))
        glh_push(is_late ? GLH_BUCKET(late->nodes, key_of(inner, node->pc))
                         : GLH_BUCKET(early_nodes, key_of(inner, node->pc)),
                 &node->link);
    return node;
}

const struct glh_rule *glh_stack_extend(struct glh_stack_node **stack, uintptr_t pc,
                                        bool for_sample)
{
    struct glh_stack_node *node = glh_node_find(*stack, pc);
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
                              .inner = node->inner ? node->inner->id : 0,
                              .address = node->pc,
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
        while (!is_written(node->inner))
            node = node->inner;
        if (!write_node(node)) {
            glh_count(GLH_LOST_STACKS, 1);
            outermost = node->inner;
        }
    }
    return outermost ? outermost->id : 0;
}
