#include "report/views/common/stack_tree.h"

static guint hash_branch(const void *pointer)
{
    const struct glh_branch *branch = pointer;
    return g_direct_hash(branch->parent) * 31 + g_direct_hash(branch->key);
}

static gboolean is_same_branch(const void *left, const void *right)
{
    const struct glh_branch *a = left, *b = right;
    return a->parent == b->parent && a->key == b->key;
}

static void free_branch(void *pointer)
{
    struct glh_branch *branch = pointer;
    g_clear_pointer(&branch->children, g_ptr_array_unref);
    g_free(branch);
}

glh_stack_tree *glh_stack_tree_new(void)
{
    glh_stack_tree *tree = g_new0(glh_stack_tree, 1);
    tree->branches = g_hash_table_new_full(hash_branch, is_same_branch, free_branch, NULL);
    return tree;
}

void glh_stack_tree_free(glh_stack_tree *tree)
{
    g_clear_pointer(&tree->root.children, g_ptr_array_unref);
    g_hash_table_unref(tree->branches);
    g_free(tree);
}

struct glh_branch *glh_stack_tree_add(glh_stack_tree *tree, struct glh_branch *parent,
                                      const void *key, double weight)
{
    struct glh_branch wanted = {parent, key};
    struct glh_branch *branch = g_hash_table_lookup(tree->branches, &wanted);
    if (!branch) {
        branch = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(tree->branches, branch);
        if (!parent->children)
            parent->children = g_ptr_array_new();
        g_ptr_array_add(parent->children, branch);
    }
    branch->weight += weight;
    return branch;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct glh_branch *const *a = left, *const *b = right;
    return GLH_ORDER((*b)->weight, (*a)->weight);
}

static void sort_branch(struct glh_branch *branch)
{
    if (!branch->children)
        return;
    g_ptr_array_sort(branch->children, heaviest_first);
    GLH_EACH_POINTER (struct glh_branch, child, branch->children)
        sort_branch(child);
}

void glh_stack_tree_sort(glh_stack_tree *tree)
{
    sort_branch(&tree->root);
}

glh_stack_tree *glh_flame_tree(const glh_profile *profile)
{
    glh_stack_tree *tree = glh_stack_tree_new();
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    GLH_EACH_POINTER (struct glh_call_path, path, profile->paths) {
        if (path->cost <= 0)
            continue;
        g_ptr_array_set_size(frames, 0);
        glh_stack_expand(path->access_row->code, path->callers, frames);
        struct glh_branch *branch = &tree->root;
        branch->weight += path->cost;
        for (guint i = frames->len; i-- > 0;) {
            const struct glh_location *frame = frames->pdata[i];
            branch = glh_stack_tree_add(tree, branch, frame->function, path->cost);
        }
        glh_stack_tree_add(tree, branch, path->access_row->object, path->cost);
    }
    glh_stack_tree_sort(tree);
    return tree;
}
