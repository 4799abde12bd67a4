/* Massif's snapshots. A tree's first level is objects; the peak's goes on to their call stacks. */
#include "report/analysis/profile/heap.h"
#include "report/views/common/stack_tree.h"
#include "report/views/export/export.h"
#include "util/error.h"

#define RESERVED "#" /* starts a comment, and is in the name of every lambda */

static void write_place(const struct glh_location *at, const char *name, GString *out)
{
    g_string_append_printf(out, "0x%" G_GINT64_MODIFIER "X: ", at ? at->address : 0);
    glh_export_append(out, name, RESERVED);
    if (at && at->file) {
        g_autofree char *file = g_path_get_basename(at->file);
        glh_export_append(g_string_append(out, " ("), file, RESERVED);
        g_string_append_printf(out, ":%u)", at->line);
    }
}

static void write_branch(const struct glh_branch *branch, int depth, GString *out)
{
    g_string_append_printf(out, "%*sn%u: %.0f ", depth, "",
                           branch->children ? branch->children->len : 0, branch->weight);
    const glh_object *object = branch->key;
    const struct glh_location *frame = branch->key;
    if (depth == 0)
        g_string_append(out, "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.");
    else if (!branch->key)
        g_string_append(out, "in smaller objects");
    else if (depth == 1)
        write_place(object->site, object->name, out);
    else
        write_place(frame, frame->function, out);
    g_string_append_c(out, '\n');
    if (branch->children)
        GLH_EACH_POINTER (struct glh_branch, child, branch->children)
            write_branch(child, depth + 1, out);
}

static void add_stacks(glh_stack_tree *tree, struct glh_branch *top, const glh_object *object)
{
    GLH_EACH (struct glh_allocation_stack, stack, object->stacks) {
        g_autoptr(GPtrArray) frames = g_ptr_array_new();
        if (stack->bytes_at_peak > 0)
            glh_stack_expand(NULL, stack->stack, frames);
        struct glh_branch *branch = top;
        GLH_EACH_POINTER (struct glh_location, frame, frames)
            branch = glh_stack_tree_add(tree, branch, frame, stack->bytes_at_peak);
    }
}

static void write_tree(const struct glh_snapshot *snapshot, bool is_peak, GString *out)
{
    g_autoptr(glh_stack_tree) tree = glh_stack_tree_new();
    double rest = tree->root.weight = snapshot->live_bytes;
    GLH_EACH (struct glh_holding, holding, snapshot->holdings) {
        struct glh_branch *top =
            glh_stack_tree_add(tree, &tree->root, holding->object, holding->live_bytes);
        /* The highest point of several processes, or of a window, is not what stacks count. */
        if (is_peak && holding->live_bytes == holding->object->heap.bytes_at_peak)
            add_stacks(tree, top, holding->object);
        rest -= holding->live_bytes;
    }
    if (rest > 0)
        glh_stack_tree_add(tree, &tree->root, NULL, rest);
    glh_stack_tree_sort(tree);
    g_string_append_printf(out, "heap_tree=%s\n", is_peak ? "peak" : "detailed");
    write_branch(&tree->root, 0, out);
}

bool glh_export_massif(const glh_profile *profile, GString *out, GError **error)
{
    g_autoptr(GArray) snapshots = glh_heap_series(profile);
    if (snapshots->len == 0)
        return glh_fail(error, "this format holds the heap over time, and the recording has no "
                               "allocations; use one from `glheap record` or `glheap sim`");
    glh_export_valgrind_heading(profile, out);
    g_string_append(out, "time_unit: ms\n");
    guint number = 0, peak = glh_heap_series_top(snapshots);
    GLH_EACH (struct glh_snapshot, snapshot, snapshots) {
        g_string_append_printf(out,
                               "#-----------\nsnapshot=%u\n#-----------\n"
                               "time=%" G_GUINT64_FORMAT "\nmem_heap_B=%" G_GUINT64_FORMAT "\n"
                               "mem_heap_extra_B=0\nmem_stacks_B=0\n",
                               number, snapshot->time_ns / 1000000, snapshot->live_bytes);
        write_tree(snapshot, number++ == peak, out);
    }
    return true;
}
