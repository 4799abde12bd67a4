#include "report/views/common/check_words.h"
#include "report/views/json/check.h"
#include "report/views/json/json.h"

#define ROOT "SRCROOT"

/* Brackets would make a link, and braces a placeholder. */
static json_t *message_json(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (; *text; text++) {
        if (*text == '{' || *text == '}' || *text == '\\')
            g_string_append_c(escaped, *text);
        else if (*text == ']' && text[1] == '(')
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *text);
    }
    return json_pack("{so}", "text", glh_json_text(escaped->str));
}

static char *uri_of(const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return g_strconcat(g_path_is_absolute(path) ? "file://" : "", escaped, NULL);
}

static char *current_folder(void)
{
    g_autofree char *folder = g_get_current_dir();
    return g_build_path("/", folder, "/", NULL);
}

/* Code scanning finds a file by its path within the checkout, which is taken to be here. */
static json_t *artifact_json(const char *file)
{
    g_autofree char *root = current_folder();
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    bool is_inside = g_str_has_prefix(path, root);
    g_autofree char *uri = uri_of(is_inside ? path + strlen(root) : path);
    return json_pack("{ss ss*}", "uri", uri, "uriBaseId", is_inside ? ROOT : NULL);
}

static json_t *location_json(const struct glh_location *at)
{
    json_t *object = json_pack("{s[{so ss}]}", "logicalLocations", "fullyQualifiedName",
                               glh_json_text(at->function), "kind", "function");
    if (at->file && at->line)
        json_object_set_new(object, "physicalLocation",
                            json_pack("{so s{so}}", "artifactLocation", artifact_json(at->file),
                                      "region", "startLine", glh_json_count(at->line)));
    return object;
}

static void add_stack(json_t *result, const char *what, const struct glh_check_stack *stack,
                      bool is_related)
{
    if (!stack || !stack->site)
        return;
    json_t *frames = json_array(), *related = json_object_get(result, "relatedLocations"),
           *stacks = json_object_get(result, "stacks");
    GLH_EACH_POINTER (struct glh_location, location, stack->locations)
        json_array_append_new(frames, json_pack("{so}", "location", location_json(location)));
    /* No two may be equal. */
    json_array_append_new(stacks,
                          json_pack("{so so s{si}}", "message", message_json(what), "frames",
                                    frames, "properties", "index", (int)json_array_size(stacks)));
    if (!is_related)
        return;
    json_t *location = location_json(stack->site);
    json_object_update_new(location, json_pack("{si so}", "id", (int)json_array_size(related) + 1,
                                               "message", message_json(what)));
    json_array_append_new(related, location);
}

static json_t *result_json(const struct glh_check_error *error)
{
    g_autofree char *words = glh_error_words(error);
    const struct glh_location *site = error->kind == GLH_ERROR_LEAK ? error->data.site
                                      : error->access.stack         ? error->access.stack->site
                                                                    : NULL;
    json_t *result = json_pack(
        "{ss si ss so so s[o*] s[] s[] s{so so}}", "ruleId", glh_error_kind_name(error->kind),
        "ruleIndex", (int)error->kind, "level", error->doubt ? "warning" : "error", "message",
        message_json(words), "occurrenceCount", glh_json_count(MAX(error->count, 1)), "locations",
        site ? location_json(site) : NULL, "relatedLocations", "stacks", "properties", "object",
        glh_json_text(error->data.name), "field", glh_json_text(error->data.field));
    g_autofree char *later = glh_access_words(&error->access);
    g_autofree char *earlier = glh_access_words(&error->earlier);
    add_stack(result, error->kind == GLH_ERROR_RACE ? later : words, error->access.stack, false);
    add_stack(result, earlier, error->earlier.stack, true);
    if (error->kind != GLH_ERROR_LEAK)
        add_stack(result, "allocated here", error->data.allocated, true);
    add_stack(result, "freed here", error->data.freed, true);
    add_stack(result, "the value's origin", error->origin, true);
    GLH_EACH (struct glh_check_note, note, error->notes)
        add_stack(result, note->text, note->stack, true);
    return result;
}

json_t *glh_sarif_check(const glh_check *check, bool is_complete)
{
    json_t *rules = json_array(), *results = json_array(), *notes = json_array();
    for (enum glh_error_kind kind = 0; kind < GLH_ERROR_KIND_COUNT; kind++)
        json_array_append_new(rules, json_pack("{ss so}", "id", glh_error_kind_name(kind),
                                               "shortDescription",
                                               message_json(glh_error_kind_meaning(kind))));
    GLH_EACH_POINTER (struct glh_check_error, error, check->errors)
        json_array_append_new(results, result_json(error));
    GLH_EACH_POINTER (struct glh_check_error, error, check->uncertain)
        json_array_append_new(results, result_json(error));
    GLH_EACH_POINTER (char, note, check->notes)
        json_array_append_new(notes,
                              json_pack("{ss so}", "level", "note", "message", message_json(note)));
    g_autofree char *folder = current_folder();
    g_autofree char *root = uri_of(folder);
    return json_pack("{ss ss s[{s{s{ss ss so}} s[{sb so}] s{s{ss}} so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs",
                     "tool", "driver", "name", "glheap", "version", GLH_VERSION, "rules", rules,
                     "invocations", "executionSuccessful", is_complete,
                     "toolExecutionNotifications", notes, "originalUriBaseIds", ROOT, "uri", root,
                     "results", results);
}
