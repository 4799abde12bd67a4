/* JSON as the page holds it: escaped, and of a bounded size. */
#include "report/views/html/private.h"

enum { LONGEST_TEXT = 1000 };

/* With no '<' in it, nothing in the data can end the element that holds it. */
static int append_escaped(const char *text, size_t length, void *page)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c(page, text[i]);
    }
    return 0;
}

void glh_html_append(GString *page, const json_t *value)
{
    json_dump_callback(value, append_escaped, page, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

size_t glh_html_bytes(const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    glh_html_append(text, value);
    return text->len;
}

/* A name's two ends tell it from its neighbours. */
static void shorten(json_t *string)
{
    const char *text = json_string_value(string);
    size_t length = json_string_length(string);
    if (length <= LONGEST_TEXT)
        return;
    const char *head_end = g_utf8_prev_char(text + LONGEST_TEXT * 3 / 4);
    const char *tail = g_utf8_prev_char(text + length - LONGEST_TEXT / 5);
    g_autofree char *cut = g_strdup_printf("%.*s…%s", (int)(head_end - text), text, tail);
    json_string_set(string, cut);
}

json_t *glh_html_text(const char *text)
{
    json_t *string = glh_json_text(text);
    shorten(string);
    return string;
}

static void trim_members(json_t *object, size_t most)
{
    json_auto_t *left_out = json_object();
    const char *key;
    json_t *member;
    json_object_foreach(object, key, member)
    {
        size_t count = json_array_size(member);
        if (count > most && json_is_object(json_array_get(member, 0))) {
            g_autofree char *name = g_strconcat(key, "_left_out", NULL);
            json_int_t before = json_integer_value(json_object_get(object, name));
            json_object_set_new(left_out, name, glh_json_count(before + count - most));
            while (count > most)
                json_array_remove(member, --count);
        }
        glh_html_trim(member, most);
    }
    json_object_update(object, left_out);
}

void glh_html_trim(json_t *value, size_t most)
{
    shorten(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        glh_html_trim(json_array_get(value, i), most);
    if (json_is_object(value))
        trim_members(value, most);
}

json_t *glh_html_reference(const glh_object *object)
{
    return object ? json_integer(object->index) : json_null();
}
