/* A treap whose nodes never change while they are in it. A writer copies the nodes on its way and
 * swaps the root; the old ones are reused at once. So anyone may be reading a reused node, and
 * believes what it read only if the root is still the same afterwards. */
#include "preload/core/tree.h"

#include "preload/core/memory.h"

enum { CHUNK_NODES = 2048, MOST_CHUNKS = 2048, DEEPEST = 96 };

struct node {
    volatile uintptr_t start;
    volatile uint64_t bytes;
    volatile uint32_t context, left, right, next_free;
};

struct edit {
    uint32_t count;
    uint32_t made[DEEPEST], replaced[DEEPEST];
};

static void *chunks[MOST_CHUNKS];
static uint32_t last_node;
static uint64_t free_nodes; /* as a root */

static struct node *node_at(uint32_t number)
{
    return (struct node *)GLH_LOAD(chunks[number / CHUNK_NODES]) + number % CHUNK_NODES;
}

static uint64_t successor(uint64_t root, uint32_t number)
{
    return ((root >> 32) + 1) << 32 | number;
}

static uint64_t priority_of(uintptr_t start)
{
    uint64_t mixed = glh_mix(start);
    return glh_mix(mixed ^ mixed >> 32);
}

static uint32_t new_node(void)
{
    for (uint64_t list = GLH_LOAD(free_nodes); (uint32_t)list;)
        if (GLH_SWAP_IF(free_nodes, &list, successor(list, node_at((uint32_t)list)->next_free)))
            return (uint32_t)list;
    for (uint32_t last = GLH_LOAD(last_node);;) {
        uint32_t chunk = (last + 1) / CHUNK_NODES;
        if (chunk == MOST_CHUNKS ||
            !glh_allocate_once(&chunks[chunk], CHUNK_NODES * sizeof(struct node)))
            return 0;
        if (GLH_SWAP_IF(last_node, &last, last + 1))
            return last + 1;
    }
}

static void release(const uint32_t *numbers, uint32_t count)
{
    uint32_t first = 0, last = 0;
    for (const uint32_t *number = numbers; number < numbers + count; number++) {
        if (!*number)
            continue;
        node_at(*number)->next_free = first;
        first = *number;
        last = last ?: first;
    }
    for (uint64_t list = GLH_LOAD(free_nodes); first;) {
        node_at(last)->next_free = (uint32_t)list;
        if (GLH_SWAP_IF(free_nodes, &list, successor(list, first)))
            return;
    }
}

/* Puts a copy of a node, or a new one for 0, at `link`. */
static struct node *copy_to(struct edit *edit, volatile uint32_t *link, uint32_t original)
{
    uint32_t number = edit->count < DEEPEST - 1 ? new_node() : 0;
    if (!number)
        return NULL;
    edit->made[edit->count] = *link = number;
    edit->replaced[edit->count++] = original;
    struct node *node = node_at(number);
    const struct node *from = original ? node_at(original) : &(struct node){0};
    node->start = from->start;
    node->bytes = from->bytes;
    node->context = from->context;
    node->left = from->left;
    node->right = from->right;
    return node;
}

/* Hangs the nodes under `rest` on the two sides of a new node. */
static bool split(struct edit *edit, uint32_t rest, struct node *top)
{
    volatile uint32_t *below = &top->left, *above = &top->right;
    while (rest) {
        bool is_below = node_at(rest)->start < top->start;
        struct node *node = copy_to(edit, is_below ? below : above, rest);
        if (!node)
            return false;
        rest = is_below ? *(below = &node->right) : *(above = &node->left);
    }
    *below = *above = 0;
    return true;
}

static bool join(struct edit *edit, volatile uint32_t *link, uint32_t left, uint32_t right)
{
    while (left && right) {
        bool is_left = priority_of(node_at(left)->start) > priority_of(node_at(right)->start);
        struct node *node = copy_to(edit, link, is_left ? left : right);
        if (!node)
            return false;
        link = is_left ? &node->right : &node->left;
        *(is_left ? &left : &right) = *link;
    }
    *link = left ?: right;
    return true;
}

/* Puts `*block` in the place of any range with its start, and leaves that one in `*block`. With no
 * context, it only removes. */
static bool rebuild(struct edit *edit, volatile uint32_t *link, struct glh_live_block *block)
{
    struct glh_live_block wanted = *block;
    block->context = 0;
    while (*link && priority_of(node_at(*link)->start) > priority_of(wanted.start)) {
        struct node *node = copy_to(edit, link, *link);
        if (!node)
            return false;
        link = wanted.start < node->start ? &node->left : &node->right;
    }
    uint32_t found = *link;
    const struct node *old = found && node_at(found)->start == wanted.start ? node_at(found) : NULL;
    if (old)
        *block = (struct glh_live_block){wanted.start, old->bytes, old->context};
    if (!wanted.context) {
        edit->made[edit->count] = 0;
        edit->replaced[edit->count++] = old ? found : 0;
        return !old || join(edit, link, old->left, old->right);
    }
    struct node *node = copy_to(edit, link, old ? found : 0);
    if (!node)
        return false;
    node->start = wanted.start;
    node->bytes = wanted.bytes;
    node->context = wanted.context;
    return old || split(edit, found, node);
}

static bool is_unchanged(const struct glh_tree *tree, uint64_t root)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return GLH_LOAD(tree->root) == root;
}

static bool exchange(struct glh_tree *tree, struct glh_live_block *block)
{
    for (const struct glh_live_block wanted = *block;; *block = wanted) {
        struct edit edit;
        edit.count = 0;
        uint64_t root = GLH_LOAD(tree->root);
        uint32_t top = (uint32_t)root;
        bool is_built = rebuild(&edit, &top, block);
        bool is_done = is_built && GLH_SWAP_IF(tree->root, &root, successor(root, top));
        release(is_done ? edit.replaced : edit.made, edit.count);
        if (is_done || (!is_built && is_unchanged(tree, root)))
            return is_done;
    }
}

bool glh_tree_add(struct glh_tree *tree, struct glh_live_block block)
{
    return exchange(tree, &block);
}

struct glh_live_block glh_tree_take(struct glh_tree *tree, uintptr_t start)
{
    struct glh_live_block block = {start};
    bool is_taken = glh_tree_next(tree, start).start == start && exchange(tree, &block);
    return is_taken ? block : (struct glh_live_block){0};
}

struct glh_live_block glh_tree_next(const struct glh_tree *tree, uintptr_t address)
{
    for (;;) {
        struct glh_live_block first = {0};
        uint64_t root = GLH_LOAD(tree->root);
        uint32_t at = (uint32_t)root;
        for (int depth = 0; at && depth < DEEPEST; depth++) {
            const struct node *node = node_at(at);
            struct glh_live_block block = {node->start, node->bytes, node->context};
            bool ends_after = block.start + block.bytes > address;
            first = ends_after ? block : first;
            at = ends_after ? node->left : node->right;
        }
        if (is_unchanged(tree, root))
            return first;
    }
}
