#include "report/views/common/stacks.h"

#include "report/analysis/profile/index.h"

/* Different instructions and calls can lie on one line. The strings are interned. */
static GBytes *reading_of(const struct glh_shown_stack *stack)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    glh_stack_expand(stack->leaf, stack->stack, frames);
    GByteArray *shape = g_byte_array_new();
    GLH_EACH_POINTER (const struct glh_location, frame, frames) {
        const uintptr_t words[] = {(uintptr_t)frame->function, (uintptr_t)frame->file, frame->line};
        g_byte_array_append(shape, (const guint8 *)words, sizeof words);
    }
    return g_byte_array_free_to_bytes(shape);
}

static int costliest_first(const void *one, const void *other)
{
    const struct glh_shown_stack *a = one, *b = other;
    return GLH_ORDER(b->cost, a->cost) ?: GLH_ORDER(b->bytes, a->bytes);
}

static GArray *new_stacks(void)
{
    return g_array_new(false, true, sizeof(struct glh_shown_stack));
}

static void merge_equal(GArray *stacks)
{
    g_autoptr(GHashTable) firsts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    guint kept = 0;
    GLH_EACH (struct glh_shown_stack, stack, stacks) {
        g_autoptr(GBytes) shape = reading_of(stack);
        struct glh_shown_stack *first = g_hash_table_lookup(firsts, shape);
        if (!first) {
            first = &g_array_index(stacks, struct glh_shown_stack, kept++);
            *first = *stack;
            g_hash_table_insert(firsts, g_steal_pointer(&shape), first);
            continue;
        }
        first->cost += stack->cost;
        first->allocations += stack->allocations;
        first->bytes += stack->bytes;
        first->live_bytes += stack->live_bytes;
        first->bytes_at_peak += stack->bytes_at_peak;
    }
    g_array_sort(g_array_set_size(stacks, kept), costliest_first);
}

GArray *glh_allocation_stacks(const glh_object *object)
{
    GArray *stacks = new_stacks();
    GLH_EACH (const struct glh_allocation_stack, from, object->stacks) {
        struct glh_shown_stack stack = {
            NULL,        from->stack,      from->cost,         from->allocations,
            from->bytes, from->live_bytes, from->bytes_at_peak};
        g_array_append_val(stacks, stack);
    }
    merge_equal(stacks);
    return stacks;
}

GPtrArray *glh_access_stacks(const glh_profile *profile, const GPtrArray *objects)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree GArray **by_index = g_new0(GArray *, profile->objects->len);
    GLH_EACH_POINTER (const glh_object, object, objects)
        g_ptr_array_add(all, by_index[object->index] = new_stacks());
    /* Most paths differ only in field or level, and are joined before any stack is spelt out. */
    g_autoptr(glh_index) lengths = glh_index_new(sizeof(guint));
    GLH_EACH_POINTER (const struct glh_call_path, path, profile->paths) {
        GArray *stacks = by_index[path->access_row->object->index];
        if (!stacks || path->cost <= 0)
            continue;
        guint *length =
            glh_index_get(lengths, GLH_KEY(stacks, path->callers, path->access_row->code));
        if (!*length) {
            struct glh_shown_stack stack = {path->access_row->code, path->callers};
            *length = g_array_append_val(stacks, stack)->len;
        }
        g_array_index(stacks, struct glh_shown_stack, *length - 1).cost += path->cost;
    }
    GLH_EACH_POINTER (GArray, stacks, all)
        merge_equal(stacks);
    return all;
}

static uint64_t count_at(const GArray *stacks, guint index, size_t member)
{
    return G_STRUCT_MEMBER(uint64_t, &g_array_index(stacks, struct glh_shown_stack, index), member);
}

static void mark_heaviest(const GArray *stacks, size_t member, guint most, bool *is_kept)
{
    g_autofree bool *is_taken = g_new0(bool, stacks->len);
    for (guint rank = 0; rank < MIN(most, stacks->len); rank++) {
        guint heaviest = G_MAXUINT;
        for (guint i = 0; i < stacks->len; i++)
            if (!is_taken[i] && (heaviest == G_MAXUINT ||
                                 count_at(stacks, i, member) > count_at(stacks, heaviest, member)))
                heaviest = i;
        is_taken[heaviest] = true;
        is_kept[heaviest] |= count_at(stacks, heaviest, member) > 0;
    }
}

void glh_keep_notable_stacks(GArray *stacks, guint most, guint most_heavy)
{
    g_autofree bool *is_kept = g_new0(bool, stacks->len);
    mark_heaviest(stacks, offsetof(struct glh_shown_stack, bytes_at_peak), most_heavy, is_kept);
    mark_heaviest(stacks, offsetof(struct glh_shown_stack, live_bytes), most_heavy, is_kept);
    mark_heaviest(stacks, offsetof(struct glh_shown_stack, allocations), most_heavy, is_kept);
    guint kept = 0;
    for (guint i = 0; i < stacks->len; i++)
        if (i < most || is_kept[i])
            g_array_index(stacks, struct glh_shown_stack, kept++) =
                g_array_index(stacks, struct glh_shown_stack, i);
    g_array_set_size(stacks, kept);
}
