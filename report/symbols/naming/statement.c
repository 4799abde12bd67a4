/* Finds a block's receiver when the optimiser has left no trace of it: by what is declared at the
 * call, and failing that by the text of the line. */
#include <string.h>
#include <sys/stat.h>

#include "report/symbols/naming/receiver.h"

typedef bool visitor(Dwarf_Die *variable, void *data);

static bool visit_children(Dwarf_Die *scope, visitor *visit, void *data)
{
    GLH_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && visit(&child, data))
            return true;
    }
    return false;
}

/* Innermost first. An inlined copy may lack the variables that its original lists. */
static bool visit_variables(struct glh_scope *scope, visitor *visit, void *data)
{
    for (struct glh_scope *end = scope->function->parent; scope != end; scope = scope->parent) {
        Dwarf_Die origin;
        if (visit_children(&scope->die, visit, data) ||
            (glh_die_follow(&scope->die, DW_AT_abstract_origin, &origin) &&
             visit_children(&origin, visit, data)))
            return true;
    }
    return false;
}

struct declaration {
    const struct glh_location *site;
    struct glh_place *place;
    uint64_t column;
    bool is_found, is_ambiguous;
};

static bool can_own(struct glh_place place)
{
    Dwarf_Die type;
    return *place.text && glh_die_peel(&place.type, &type) &&
           (glh_die_is_pointer(&type) || glh_die_is_descriptor(&type) ||
            (glh_place_descend(&place, GLH_TO_CONTAINER) && !strstr(place.text, "::")));
}

static bool weigh_declaration(Dwarf_Die *variable, void *data)
{
    struct declaration *best = data;
    struct glh_place place = *best->place;
    uint64_t column = glh_die_number(variable, DW_AT_decl_column, 0);
    if (dwarf_tag(variable) != DW_TAG_variable ||
        glh_die_number(variable, DW_AT_decl_line, 0) != best->site->line || column < best->column ||
        !glh_place_in_variable(&place, variable, 0) || !can_own(place))
        return false;
    if (best->site->column && column > best->site->column)
        return false;
    best->is_ambiguous |=
        best->is_found && strcmp(place.text, best->place->text) != 0 &&
        (!column || !best->site->column || glh_die_language(variable) == GLH_FORTRAN);
    best->is_found = true;
    best->column = column;
    *best->place = place;
    return false;
}

bool glh_receiver_declared(const struct glh_level *level, struct glh_place *place)
{
    struct declaration best = {level->location, place};
    if (level->location->line)
        visit_variables(level->scope, weigh_declaration, &best);
    return best.is_found && !best.is_ambiguous;
}

/* NULL if the file is gone, or was changed after the build. */
static const char *source_line(glh_binary *binary, const struct glh_location *location)
{
    enum { MAX_SOURCE_BYTES = 32 << 20 };
    struct stat status;
    if (!location->file || !location->line || stat(location->file, &status) ||
        !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES ||
        status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec > binary->built_ns)
        return NULL;
    GPtrArray *lines = g_hash_table_lookup(binary->symbolizer->sources, location->file);
    g_autofree char *text = NULL;
    if (!lines && g_file_get_contents(location->file, &text, NULL, NULL)) {
        g_autofree char **split = g_strsplit(text, "\n", 0);
        lines = g_ptr_array_new_with_free_func(g_free);
        for (char **line = split; *line; line++)
            g_ptr_array_add(lines, *line);
        g_hash_table_insert(binary->symbolizer->sources, (char *)location->file, lines);
    }
    return lines && location->line <= lines->len ? lines->pdata[location->line - 1] : NULL;
}

#define BRACKETS "(?:\\[[^][]*(?:\\[[^][]*\\][^][]*)*\\])*"
#define C_PATH "[A-Za-z_]\\w*" BRACKETS "(?:(?:\\.|->)[A-Za-z_]\\w*" BRACKETS ")*"
#define PARENTHESES "\\([^()]*(?:\\([^()]*\\)[^()]*)*\\)"
#define FORTRAN_PATH "[a-z]\\w*(?:(?:" PARENTHESES ")?%[a-z]\\w*)*"

/* The first group of each match that starts before `end`. */
static GPtrArray *matches(const char *pattern, const char *text, size_t end)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) expression = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    for (g_regex_match(expression, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_fetch_pos(match, 1, &start, NULL) && (size_t)start < end)
            g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

static char *without_indexes(const char *path, const char *pattern, const char *mark)
{
    g_autoptr(GRegex) index = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(index, path, -1, 0, mark, 0, NULL);
}

/* What is assigned to, or has a method called, in the statement round a column. */
static char *receiver_in_c(const char *line, uint32_t column)
{
    size_t end = column ? MIN(column, strlen(line)) : strlen(line), start = column ? end : 0;
    while (start && !strchr(";{}", line[start - 1]))
        start--;
    g_autoptr(GPtrArray) paths =
        matches("(" C_PATH ")(?:\\s*\\+?=(?!=)|(?:\\.|->)(?:resize|reserve|assign|insert|append|"
                "reset|push\\w*|\\w*emplace\\w*)\\()",
                line + start, end - start);
    if (!paths->len || (!column && paths->len > 1))
        return NULL;
    char *path = paths->pdata[paths->len - 1];
    /* A call inside the path is a map's operator[]. */
    const char *last = g_strrstr_len(line, (gssize)(end + strlen(path)), path);
    if (column && last && end <= last - line + strlen(path))
        path[strcspn(path, "[")] = '\0';
    return without_indexes(path, "\\[[^][]*(?:\\[[^][]*\\][^][]*)*\\]", "[]");
}

/* Fortran's columns do not tell the arrays of one statement apart, but its calls are in order. */
static size_t calls_on_line(const struct glh_call *call, const struct glh_location *site,
                            size_t *earlier)
{
    size_t count = 0;
    GLH_EACH (struct glh_step, step, call->listing->steps) {
        const char *callee =
            step->control == GLH_CALLS ? glh_callee_symbol(call->binary, step) : "";
        if (!g_str_has_suffix(callee, "alloc") ||
            glh_binary_code(call->binary, step->address)->line != site->line)
            continue;
        *earlier += step < call->step;
        count++;
    }
    return count;
}

static char *receiver_in_fortran(const char *line, const struct glh_call *call,
                                 const struct glh_location *site)
{
    g_autofree char *text = g_ascii_strdown(line, (gssize)strcspn(line, "!"));
    g_autoptr(GPtrArray) lists = matches("\\ballocate\\s*\\((?:[^:]*::)?(.*)\\)", text, SIZE_MAX);
    g_autoptr(GPtrArray) paths =
        lists->len ? matches("\\G\\s*(" FORTRAN_PATH ")\\s*(?:" PARENTHESES ")?\\s*(?:,|$)",
                             lists->pdata[0], SIZE_MAX)
                   : matches("^\\s*(" FORTRAN_PATH ")\\s*=(?![=>])", text, SIZE_MAX);
    size_t index = 0;
    if (!paths->len ||
        (paths->len > 1 && (!call->step || calls_on_line(call, site, &index) != paths->len)))
        return NULL;
    return without_indexes(paths->pdata[index], PARENTHESES, "(:)");
}

struct lookup {
    const char *name;
    struct glh_place *place;
};

static bool is_named(Dwarf_Die *variable, void *data)
{
    struct lookup *lookup = data;
    return !g_strcmp0(dwarf_diename(variable), lookup->name) &&
           glh_place_in_variable(lookup->place, variable, 0);
}

static bool find_root(struct glh_scope *scope, const char *name, struct glh_place *place)
{
    Dwarf_Die unit;
    return visit_variables(scope, is_named, &(struct lookup){name, place}) ||
           (visit_variables(scope, is_named, &(struct lookup){"this", place}) &&
            glh_place_load(place) && glh_place_select(place, name)) ||
           (dwarf_diecu(&scope->die, &unit, NULL, NULL) &&
            visit_children(&unit, is_named, &(struct lookup){name, place}));
}

static bool take_index(struct glh_place *place)
{
    Dwarf_Die type;
    if (glh_die_peel(&place->type, &type) && dwarf_tag(&type) == DW_TAG_array_type &&
        !glh_die_is_descriptor(&type))
        return glh_die_follow(&type, DW_AT_type, &place->type);
    return glh_place_load(place) && place->type.addr;
}

/* Gives a path from the source its type. */
static bool resolve(struct glh_scope *scope, const char *path, struct glh_place *place)
{
    g_autoptr(GPtrArray) words = matches("(\\w+|->|\\[\\]|\\(:\\))", path, SIZE_MAX);
    if (!words->len || !find_root(scope, words->pdata[0], place))
        return false;
    for (size_t i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (!(strchr("-[(", *word) ? take_index(place) : glh_place_select(place, word)))
            return false;
    }
    place->is_pointee = false;
    return true;
}

bool glh_receiver_in_source(const struct glh_call *call, const struct glh_level *level,
                            struct glh_place *place)
{
    const struct glh_location *site = level->location;
    const char *line = source_line(call->binary, site);
    if (!line)
        return false;
    g_autofree char *path = glh_die_language(&level->scope->die) == GLH_FORTRAN
                                ? receiver_in_fortran(line, call, site)
                                : receiver_in_c(line, site->column);
    if (!path)
        return false;
    bool is_resolved = resolve(level->scope, path, place);
    if (!is_resolved)
        place->type.addr = NULL;
    if (!is_resolved || !strstr(place->text, "::"))
        g_strlcpy(place->text, path, sizeof place->text);
    /* `count = parse(strdup(text))` gives the block to no one. */
    return !is_resolved || can_own(*place) || strstr(place->text, "::");
}
