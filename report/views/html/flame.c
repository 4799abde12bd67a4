/* The flame graph as rows of [parent, name, cost, object], with each name stored once. */
#include "report/views/common/stack_tree.h"
#include "report/views/html/private.h"

struct flame {
    json_t *names, *rows;
    GHashTable *name_indexes;
    double least_cost; /* of a branch that gets a row */
};

static int add_row(struct flame *flame, int parent, const char *name, double cost,
                   const glh_object *object)
{
    if (!g_hash_table_contains(flame->name_indexes, name)) {
        g_hash_table_insert(flame->name_indexes, (void *)name,
                            GSIZE_TO_POINTER(json_array_size(flame->names)));
        json_array_append_new(flame->names, glh_html_text(name));
    }
    int name_index = GPOINTER_TO_INT(g_hash_table_lookup(flame->name_indexes, name));
    json_array_append_new(flame->rows, json_pack("[iioo]", parent, name_index, glh_json_real(cost),
                                                 glh_html_reference(object)));
    return json_array_size(flame->rows) - 1;
}

static void add_children(struct flame *flame, const struct glh_branch *branch, int row)
{
    double rest = 0;
    GLH_EACH_POINTER (struct glh_branch, child, branch->children) {
        const glh_object *object = child->key; /* if it is a leaf */
        if (child->weight < flame->least_cost)
            rest += child->weight;
        else if (!child->children)
            add_row(flame, row, object->label, child->weight, object);
        else
            add_children(flame, child, add_row(flame, row, child->key, child->weight, NULL));
    }
    if (rest > 0)
        add_row(flame, row, "(smaller parts)", rest, NULL);
}

static json_t *flame_down_to(const struct glh_branch *root, double least_cost)
{
    g_autoptr(GHashTable) name_indexes = g_hash_table_new(NULL, NULL);
    struct flame flame = {json_array(), json_array(), name_indexes, least_cost};
    add_row(&flame, -1, "all", root->weight, NULL);
    if (root->children)
        add_children(&flame, root, 0);
    return json_pack("{so so}", "names", flame.names, "rows", flame.rows);
}

json_t *glh_html_flame(const glh_profile *profile)
{
    g_autoptr(glh_stack_tree) tree = glh_flame_tree(profile);
    double least_share = 1e-4;
    json_t *flame = flame_down_to(&tree->root, least_share * tree->root.weight);
    while (glh_html_bytes(flame) > GLH_HTML_FLAME_BYTES) {
        json_decref(flame);
        least_share *= 3;
        flame = flame_down_to(&tree->root, least_share * tree->root.weight);
    }
    return flame;
}
