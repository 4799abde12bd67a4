#include "report/views/text/check.h"

#include "report/analysis/profile/source.h"
#include "report/views/common/check_words.h"
#include "report/views/common/phrases.h"

enum { CALLERS_SHOWN = 4, MOST_SOURCE_BYTES = 200 };

struct printer {
    const struct glh_terminal *terminal;
    const glh_check *check;
    glh_sources *sources;
    bool names_callee; /* the library's function that the user's line called */
};

static void append_frame(GString *text, const char *lead, const struct glh_location *location)
{
    g_autofree char *place = glh_place(location);
    g_string_append_printf(text, "%s%s", lead, location->function);
    if (location->file)
        g_string_append_printf(text, " (%s)", place);
}

static void print_source(const struct printer *printer, const struct glh_location *site)
{
    if (!site->file)
        return;
    g_autofree char *doubt = glh_sources_doubt(printer->sources, printer->check->symbolizer, site);
    const struct glh_source_text *source = glh_sources_read(printer->sources, site->file);
    if (doubt || site->line - 1 >= source->line_count)
        return;
    g_autofree char *line = g_strdelimit(g_strdup(source->lines[site->line - 1]), "\t", ' ');
    glh_print(printer->terminal, GLH_ACCENT, "       %.*s", MOST_SOURCE_BYTES, g_strstrip(line));
    glh_newline(printer->terminal);
}

/* From the user's own line outwards. */
static void print_stack(const struct printer *printer, const char *lead,
                        const struct glh_check_stack *stack)
{
    g_autoptr(GString) text = g_string_new(lead);
    guint at = 0, shown = 0;
    if (stack && g_ptr_array_find(stack->locations, stack->site, &at)) {
        append_frame(text, " in ", stack->site);
        if (at && printer->names_callee)
            g_string_append_printf(
                text, ", calling %s",
                ((struct glh_location *)stack->locations->pdata[at - 1])->function);
        for (at++; at < stack->locations->len && shown < CALLERS_SHOWN; at++) {
            const struct glh_location *caller = stack->locations->pdata[at];
            bool is_same =
                caller->function == stack->site->function && caller->line == stack->site->line;
            if (!is_same && (!caller->is_system || stack->site->is_system))
                append_frame(text, shown++ ? " < " : ", from ", caller);
        }
    }
    glh_paragraph(printer->terminal, GLH_PLAIN, "   ", "%s", text->str);
    if (stack && stack->site)
        print_source(printer, stack->site);
}

static void print_data(struct printer plain, const struct glh_check_error *error)
{
    const struct printer *printer = &plain;
    plain.names_callee = error->kind == GLH_ERROR_MISMATCHED_FREE;

    const struct glh_check_data *data = &error->data;
    g_autoptr(GString) text = g_string_new(NULL);
    if (data->type)
        g_string_append_printf(text, ", %s%s", data->bytes ? "" : "of ", data->type);
    if (data->bytes)
        g_string_append_printf(text, ", %s bytes", glh_exact(data->bytes).text);
    g_autofree char *place = glh_place(data->site);
    g_autofree char *lead = g_strdup_printf(
        "%s%s%s was %s%s", data->name, text->str, text->len ? "," : "",
        data->allocated ? "allocated" : "declared at ", data->allocated ? "" : place);
    if (data->allocated || data->site)
        print_stack(printer, lead, data->allocated);
    if (data->freed)
        print_stack(printer, "It was freed", data->freed);
}

static void print_access(const struct printer *printer, const char *lead,
                         const struct glh_check_access *access)
{
    g_autofree char *words = glh_access_words(access);
    g_autofree char *text = g_strconcat(lead, words, ",", NULL);
    print_stack(printer, text, access->stack);
}

/* Whether print_data has shown this place already. */
static bool repeats_data(const struct glh_check_stack *origin, const struct glh_check_data *data)
{
    if (!data->site)
        return false;
    GLH_EACH_POINTER (const struct glh_location, frame, origin->locations)
        if (frame->function == data->site->function &&
            (data->allocated ? frame->line == data->site->line : frame == origin->site))
            return true;
    return false;
}

static void print_error(const struct printer *printer, const struct glh_check_error *error,
                        guint number)
{
    g_autofree char *words = glh_error_words(error);
    g_autofree char *lead = g_strdup_printf("%u. ", number);
    g_autoptr(GString) times = g_string_new(NULL);
    if (error->count > 1 && error->kind != GLH_ERROR_LEAK)
        g_string_printf(times, "; %s times", glh_exact(error->count).text);
    if (error->processes > 1)
        g_string_append_printf(times, "; in %u processes", error->processes);
    glh_newline(printer->terminal);
    glh_paragraph(printer->terminal, error->doubt ? GLH_WARNING : GLH_BAD, lead, "%s%s: %s%s",
                  error->doubt ? "possible " : "", glh_error_kind_name(error->kind), words,
                  times->str);
    if (error->kind == GLH_ERROR_RACE)
        print_access(printer, "A ", &error->access);
    else if (error->kind != GLH_ERROR_LEAK)
        print_stack(printer, "It happened", error->access.stack);
    if (error->earlier.stack)
        print_access(printer, "An earlier ", &error->earlier);
    print_data(*printer, error);
    if (error->origin && !repeats_data(error->origin, &error->data))
        print_stack(printer, "The value comes from memory that was allocated", error->origin);
    GLH_EACH (struct glh_check_note, note, error->notes)
        print_stack(printer, note->text, note->stack);
    if (error->doubt)
        glh_paragraph(printer->terminal, GLH_DIM, "   ", "%s", error->doubt);
    g_auto(GStrv) lines = g_strsplit(error->suppression ? error->suppression : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        glh_print(printer->terminal, GLH_DIM, "%s", *line);
        glh_newline(printer->terminal);
    }
}

void glh_view_check(const struct glh_terminal *terminal, const glh_check *check)
{
    const struct glh_source_search search = {0};
    g_autoptr(glh_sources) sources = glh_sources_new(&search, NULL);
    const struct printer printer = {terminal, check, sources, true};
    guint number = 0;
    GLH_EACH_POINTER (struct glh_check_error, error, check->errors)
        print_error(&printer, error, ++number);
    GLH_EACH_POINTER (struct glh_check_error, error, check->uncertain)
        print_error(&printer, error, ++number);
    g_autoptr(GString) more = g_string_new(NULL);
    if (check->uncertain->len)
        g_string_append_printf(more, "; %u uncertain", check->uncertain->len);
    if (check->processes > 1)
        g_string_append_printf(more, "; %u processes", check->processes);
    if (number)
        glh_newline(terminal);
    glh_paragraph(terminal, check->errors->len ? GLH_BAD : GLH_GOOD, "", "%s found %s error%s%s.",
                  g_strcmp0(check->tool, "helgrind") ? "Memcheck" : "Helgrind",
                  check->errors->len ? glh_exact(check->errors->len).text : "no",
                  glh_plural(check->errors->len), more->str);
    GLH_EACH_POINTER (char, note, check->notes)
        glh_paragraph(terminal, GLH_DIM, "", "%s", note);
}
