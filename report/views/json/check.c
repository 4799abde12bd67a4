#include "report/views/json/check.h"

#include "report/views/common/check_words.h"
#include "report/views/json/json.h"

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, glh_json_text(text));
}

static json_t *stack_json(const struct glh_check_stack *stack)
{
    json_t *frames = json_array();
    for (guint i = 0; stack && i < stack->locations->len; i++)
        json_array_append_new(frames, glh_json_location(stack->locations->pdata[i]));
    return json_pack("{so so}", "site", glh_json_location(stack ? stack->site : NULL), "stack",
                     frames);
}

static void set_stack(json_t *object, const char *key, const struct glh_check_stack *stack)
{
    if (stack)
        json_object_set_new(object, key, stack_json(stack));
}

static json_t *data_json(const struct glh_check_data *data)
{
    json_t *object = json_pack("{so}", "object", glh_json_text(data->name));
    set_text(object, "field", data->field);
    set_text(object, "element", data->element);
    set_text(object, "type", data->type);
    set_text(object, "object_kind", data->name ? glh_object_kind_name(data->kind) : NULL);
    if (data->bytes)
        json_object_set_new(object, "object_bytes", glh_json_count(data->bytes));
    if (data->has_offset)
        json_object_set_new(object, "offset", json_integer(data->offset));
    if (data->site)
        json_object_set_new(object, "object_site", glh_json_location(data->site));
    set_stack(object, "allocated", data->allocated);
    set_stack(object, "freed", data->freed);
    return object;
}

static json_t *access_json(const struct glh_check_access *access)
{
    json_t *object = stack_json(access->stack);
    if (access->verb)
        json_object_update_new(object, json_pack("{ss so}", "access", access->verb, "bytes",
                                                 glh_json_count(access->bytes)));
    if (access->thread)
        json_object_set_new(object, "thread", glh_json_count(access->thread));
    return object;
}

static json_t *error_json(const struct glh_check_error *error)
{
    g_autofree char *words = glh_error_words(error);
    json_t *object = json_pack("{ss so so so}", "kind", glh_error_kind_name(error->kind), "text",
                               glh_json_text(words), "count", glh_json_count(error->count),
                               "processes", glh_json_count(error->processes));
    json_object_update_new(object, data_json(&error->data));
    json_object_update_new(object, access_json(&error->access));
    if (error->kind == GLH_ERROR_LEAK && error->data.site)
        json_object_set_new(object, "site", glh_json_location(error->data.site));
    if (error->kind == GLH_ERROR_LEAK)
        json_object_update_new(object,
                               json_pack("{so so}", "bytes", glh_json_count(error->lost_bytes),
                                         "indirect_bytes", glh_json_count(error->indirect_bytes)));
    if (error->earlier.stack)
        json_object_set_new(object, "earlier", access_json(&error->earlier));
    if (error->second.address)
        json_object_set_new(object, "other", data_json(&error->second));
    set_stack(object, "origin", error->origin);
    set_text(object, "doubt", error->doubt);
    set_text(object, "suppression", error->suppression);
    json_t *notes = json_array();
    GLH_EACH (struct glh_check_note, note, error->notes) {
        json_t *item = stack_json(note->stack);
        set_text(item, "text", note->text);
        json_array_append_new(notes, item);
    }
    json_object_set_new(object, "notes", notes);
    return object;
}

static json_t *errors_json(const GPtrArray *errors)
{
    json_t *list = json_array();
    GLH_EACH_POINTER (struct glh_check_error, error, errors)
        json_array_append_new(list, error_json(error));
    return list;
}

json_t *glh_json_check(const glh_check *check, bool is_complete)
{
    json_t *notes = json_array();
    GLH_EACH_POINTER (char, note, check->notes)
        json_array_append_new(notes, glh_json_text(note));
    return json_pack("{so so sb so so so so so}", "tool", glh_json_text(check->tool), "command",
                     glh_json_text(check->command), "complete", is_complete, "processes",
                     glh_json_count(check->processes), "suppressed",
                     glh_json_count(check->suppressed), "errors", errors_json(check->errors),
                     "uncertain", errors_json(check->uncertain), "notes", notes);
}
