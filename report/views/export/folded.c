/* One line for each stack, as flame graph scripts read: "main;solve;[grid] 1200". */
#include "report/views/common/stack_tree.h"
#include "report/views/export/export.h"

/* Semicolons part the frames, and flamegraph.pl copies a backslash into its page's script. */
#define RESERVED ";\\"

static void write_branch(const glh_profile *profile, const struct glh_branch *branch,
                         GString *stack, GString *out)
{
    GLH_EACH_POINTER (struct glh_branch, child, branch->children) {
        size_t length = stack->len;
        if (child->children) {
            glh_export_append(stack, child->key, RESERVED);
            write_branch(profile, child, g_string_append_c(stack, ';'), out);
        } else {
            /* The brackets also keep a name that ends in a number from reading as a count. */
            const glh_object *object = child->key;
            glh_export_append(g_string_append_c(stack, '['), object->label, RESERVED);
            g_string_append_printf(out, "%s] %.0f\n", stack->str,
                                   glh_export_cost(profile, child->weight));
        }
        g_string_truncate(stack, length);
    }
}

bool glh_export_folded(const glh_profile *profile, GString *out, GError **error)
{
    if (!glh_export_needs_costs(profile, error))
        return false;
    g_autoptr(glh_stack_tree) tree = glh_flame_tree(profile);
    g_autoptr(GString) stack = g_string_new(NULL);
    write_branch(profile, &tree->root, stack, out);
    return true;
}
