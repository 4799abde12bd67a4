/* Weights added up along stacks, as a tree. */
#pragma once
#include "report/analysis/profile/profile.h"

struct glh_branch {
    struct glh_branch *parent; /* NULL for the root */
    const void *key;
    double weight;       /* with its children's */
    GPtrArray *children; /* struct glh_branch; NULL with none. The heaviest first, once sorted */
};

typedef struct glh_stack_tree {
    struct glh_branch root;
    GHashTable *branches; /* a set of all but the root */
} glh_stack_tree;

glh_stack_tree *glh_stack_tree_new(void);
void glh_stack_tree_free(glh_stack_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_stack_tree, glh_stack_tree_free)

/* Adds `weight` to the child of `parent` that has this very pointer as its key, and returns it. */
struct glh_branch *glh_stack_tree_add(glh_stack_tree *tree, struct glh_branch *parent,
                                      const void *key, double weight);

void glh_stack_tree_sort(glh_stack_tree *tree);

/* A sorted tree of the profile's cost, from the outermost function inwards. A leaf's key is a
 * glh_object, and any other branch's is a function's name. */
glh_stack_tree *glh_flame_tree(const glh_profile *profile);
