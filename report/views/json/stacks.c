/* Call stacks. */
#include "report/views/common/stacks.h"
#include "report/views/json/json.h"

enum { MOST_STACKS = 4 };

void glh_json_set_frames(json_t *row, const struct glh_location *leaf,
                         const struct glh_stack *stack)
{
    json_t *frames = json_array();
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    glh_stack_expand(leaf, stack, locations);
    guint system_frames = 0;
    GLH_EACH_POINTER (const struct glh_location, location, locations) {
        g_autofree char *file = location->file ? g_path_get_basename(location->file) : NULL;
        g_autofree char *frame =
            file ? g_strdup_printf("%s (%s:%u)", location->function, file, location->line) : NULL;
        system_frames += location->is_system && system_frames == json_array_size(frames);
        json_array_append_new(frames, glh_json_text(frame ?: location->function));
    }
    json_object_set_new(row, "frames", frames);
    json_object_set_new(row, "system_frames", glh_json_count(system_frames));
}

void glh_json_set_allocation_stacks(json_t *row, const glh_object *object)
{
    g_autoptr(GArray) stacks = glh_allocation_stacks(object);
    json_object_set_new(row, "stack_count", glh_json_count(stacks->len));
    glh_keep_notable_stacks(stacks, MOST_STACKS, MOST_STACKS);
    json_t *list = json_array();
    GLH_EACH (const struct glh_shown_stack, stack, stacks) {
        json_t *item = json_pack(
            "{so so so so so}", "allocations", glh_json_count(stack->allocations), "bytes",
            glh_json_count(stack->bytes), "bytes_at_peak", glh_json_count(stack->bytes_at_peak),
            "live_bytes", glh_json_count(stack->live_bytes), "cost", glh_json_real(stack->cost));
        glh_json_set_frames(item, NULL, stack->stack);
        json_array_append_new(list, item);
    }
    json_object_set_new(row, "stacks", list);
}

void glh_json_set_access_stacks(json_t *row, const GArray *stacks)
{
    json_t *list = json_array();
    for (guint i = 0; i < MIN(stacks->len, MOST_STACKS); i++) {
        const struct glh_shown_stack *stack = &g_array_index(stacks, struct glh_shown_stack, i);
        json_t *item = json_pack("{so}", "cost", glh_json_real(stack->cost));
        glh_json_set_frames(item, stack->leaf, stack->stack);
        json_array_append_new(list, item);
    }
    json_object_set_new(row, "access_stack_count", glh_json_count(stacks->len));
    json_object_set_new(row, "access_stacks", list);
}
