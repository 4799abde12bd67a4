#include "report/symbols/naming/statement.h"

#include <stdlib.h>
#include <string.h>

#include "report/symbols/naming/rust_statement.h"

typedef const struct glh_token *token;

struct reader {
    glh_binary *binary;
    const struct glh_call_level *level;
    const struct glh_language *language;
    struct glh_tokens all;
    const char *callee, *class;
};

const char *glh_base_name(const char *function, const char **class)
{
    const char *start = function, *previous = "";
    int depth = 0;
    for (const char *at = function; *at && !g_str_has_prefix(start, "operator"); at++) {
        depth += (*at == '<') - (*at == '>');
        if (!depth && !strncmp(at, "::", 2)) {
            previous = start;
            start = at + 2;
        }
    }
    if (class)
        *class = glh_intern("%.*s", (int)strcspn(previous, "<:"), previous);
    size_t symbol = g_str_has_prefix(start, "operator<") ? strlen("operator<<") : 0;
    return glh_intern("%.*s", (int)(symbol ? MIN(symbol, strlen(start)) : strcspn(start, "<")),
                      start);
}

static bool is_one_of(token at, const char *const *texts)
{
    return g_strv_contains(texts, at->text);
}

static bool is_selector(token at)
{
    return is_one_of(at, GLH_NAMES(".", "->", "%", "::"));
}

static bool is_subscript(const struct reader *reader, token at, const char *ends)
{
    return !at->text[1] && *at->text == ends[reader->language->has_line_statements];
}

/* The first token of the path that ends just before `end`, or NULL. */
static token start_of_path(const struct reader *reader, token end)
{
    for (token at = end - 1; at && at >= reader->all.first; at--) {
        if (is_subscript(reader, at, "])")) {
            at = glh_token_partner(reader->all, at);
            if (!at)
                return NULL;
        } else if (!glh_token_is_word(at)) {
            return NULL;
        } else if (!is_selector(--at) ||
                   (glh_token_is(at, "::") && reader->language->has_line_statements)) {
            return at + 1;
        }
    }
    return NULL;
}

static bool through_reference(struct glh_path *path)
{
    Dwarf_Die type;
    if (!path->type.addr || !glh_die_peel(&path->type, &type) || !glh_die_is_pointer(&type))
        return true;
    return dwarf_tag(&type) == DW_TAG_pointer_type || glh_path_load(path);
}

static token resolve_root(const struct reader *reader, token at, token end, struct glh_path *path)
{
    g_autoptr(GString) name = g_string_new(at->text);
    for (at++; at + 1 < end && glh_token_is(at, "::"); at += 2)
        g_string_append_printf(name, "::%s", at[1].text);
    return glh_lookup_name(reader->binary, reader->level, name->str, path) && path->root ? at
                                                                                         : NULL;
}

/* Fortran follows a pointer to a derived type without a word. */
static bool select_member(struct glh_path *path, token selector)
{
    struct glh_path direct = *path;
    if (!glh_token_is(selector, "->") && glh_path_select(&direct, selector[1].text)) {
        *path = direct;
        return true;
    }
    return (!glh_token_is(selector, ".") ||
            glh_token_is(selector, path->language->member_by_pointer)) &&
           glh_path_arrow(path) && glh_path_select(path, selector[1].text);
}

static bool resolve(const struct reader *reader, token at, token end, struct glh_path *path)
{
    if (!at || at >= end || !glh_token_is_word(at) || !(at = resolve_root(reader, at, end, path)))
        return false;
    while (through_reference(path) && at < end) {
        if (is_subscript(reader, at, "[(") && glh_path_index(path) &&
            (at = glh_token_partner(reader->all, at)))
            at++;
        else if (at && at + 1 < end && is_selector(at) && select_member(path, at))
            at += 2;
        else
            return false;
    }
    return at == end;
}

/* The parenthesis that opens the arguments of a call of the word at a token, or NULL. */
static token arguments_of(const struct reader *reader, token name)
{
    token next = name + 1;
    if (glh_token_is(next, "<") && (next = glh_token_partner(reader->all, next)))
        next++;
    return next && glh_token_is_word(name) && glh_token_is(next, "(") ? next : NULL;
}

static bool is_cast(token name)
{
    return g_str_has_suffix(name->text, "_cast");
}

static uint64_t distance_from_site(const struct reader *reader, token at)
{
    const struct glh_location *site = reader->level->location;
    return llabs((int64_t)at->line - site->line) << 16 | llabs((int64_t)at->column - site->column);
}

/* The word that names the callee. A statement's only call is taken for it even by another name:
 * that is a macro or a pointer, or the compiler has turned malloc into calloc. */
static token find_call(const struct reader *reader, bool by_any_name)
{
    const char *wanted = g_str_has_prefix(reader->callee, "operator new") ? "new" : reader->callee;
    token best = NULL, only = NULL;
    size_t named = 0, calls = 0;
    for (token at = reader->all.first; at < reader->all.end; at++) {
        bool is_call =
            arguments_of(reader, at) && !is_cast(at) &&
            !is_one_of(at, GLH_NAMES("sizeof", "if", "while", "for", "return", "strlen"));
        calls += is_call;
        only = is_call ? at : only;
        if (!glh_token_is(at, wanted) || !(is_call || glh_token_is(at, "new")))
            continue;
        named++;
        if (!best || distance_from_site(reader, at) < distance_from_site(reader, best))
            best = at;
    }
    if (named > 1 && !reader->level->location->column)
        return NULL;
    return best ?: by_any_name && calls == 1 ? only : NULL;
}

static bool start_reading(struct reader *reader, glh_binary *binary,
                          const struct glh_call_level *level)
{
    *reader = (struct reader){binary, level,
                              glh_debug_language(binary->debug, &level->scope->function->die)};
    reader->callee = glh_base_name(level->callee, &reader->class);
    return glh_statement_at(binary, level->location, reader->language, &reader->all);
}

/* The item at an index of a list in parentheses; false past the last. */
static bool item_of(const struct reader *reader, token open, size_t index, struct glh_tokens *item)
{
    token close = open ? glh_token_partner(reader->all, open) : NULL;
    item->first = open + (open != NULL);
    for (token at = item->first; close && at && at <= close; at++) {
        if (at < close && is_one_of(at, GLH_NAMES("(", "[")))
            at = glh_token_partner(reader->all, at) ?: close - 1;
        else if ((at == close || glh_token_is(at, ",")) && !index--)
            return (item->end = at) > item->first;
        else if (glh_token_is(at, ",") ||
                 (glh_token_is(at, "::") && reader->language->has_line_statements))
            item->first = at + 1;
    }
    return false;
}

/* Columns do not tell the arrays of one `allocate` apart, but its calls are in their order. */
static enum glh_source_verdict allocated_array(const struct reader *reader,
                                               struct glh_ordinal ordinal, struct glh_path *path)
{
    struct glh_tokens item, chosen = {0};
    size_t count = 0;
    for (token at = reader->all.first; at < reader->all.end; at++)
        for (size_t i = 0;
             glh_token_is(at, "allocate") && item_of(reader, arguments_of(reader, at), i, &item);
             i++)
            if (!glh_token_is(item.first + 1, "=") && (!count++ || count == ordinal.index + 1))
                chosen = item;
    if (!count)
        return GLH_NO_SOURCE;
    if (glh_token_is(chosen.end - 1, ")"))
        chosen.end = glh_token_partner(reader->all, chosen.end - 1);
    return (count == 1 || count == ordinal.count) && chosen.end &&
                   resolve(reader, chosen.first, chosen.end, path)
               ? GLH_STATEMENT_NAMES
               : GLH_STATEMENT_SILENT;
}

static bool opens_call(const struct reader *reader, token parenthesis)
{
    token before = parenthesis - 1;
    if (!glh_token_is(before, ">"))
        return glh_token_is_word(before) && !glh_token_is(before, "return");
    token partner = parenthesis > reader->all.first ? glh_token_partner(reader->all, before) : NULL;
    return !partner || !is_cast(partner - 1);
}

/* Moves left over what leaves a pointer as it is: casts and parentheses. */
static token skip_casts(const struct reader *reader, token start)
{
    while (start && start > reader->all.first) {
        token before = start - 1, partner = glh_token_partner(reader->all, before);
        if (glh_token_is(before, ")") && partner &&
            (!glh_token_is_word(partner - 1) || glh_token_is(partner - 1, "return")))
            start = partner;
        else if (glh_token_is(before, ">") && glh_token_is(start, "(") && partner &&
                 is_cast(partner - 1))
            start = partner - 1;
        else if (glh_token_is(before, "(") && !opens_call(reader, before))
            start = before;
        else
            break;
    }
    return start;
}

/* `*out = ...` has no type before its star, and `int *p = ...` has. */
static bool assigned_path(const struct reader *reader, token equals, struct glh_path *path)
{
    token start = start_of_path(reader, equals);
    if (!start || glh_token_is(start - 1, "=") || !resolve(reader, start, equals, path))
        return false;
    token left = start;
    while (left > reader->all.first && glh_token_is(left - 1, "*"))
        left--;
    /* Through a cast, as in `*(void **)p = ...`, the place has no name. */
    token cast = glh_token_is(left - 1, ")") ? glh_token_partner(reader->all, left - 1) : NULL;
    if (cast && cast > reader->all.first && glh_token_is(cast - 1, "*"))
        return false;
    bool has_type = left > reader->all.first && !is_one_of(left - 1, GLH_NAMES("(", ")", "else"));
    for (; !has_type && left < start; left++)
        if (!glh_path_arrow(path))
            return false;
    return true;
}

/* `name(` initialises a variable or member, and `path.reset(` fills a smart pointer. */
static bool initialised_path(const struct reader *reader, token open, struct glh_path *path)
{
    token name = open - 1;
    if (glh_token_is(name, "reset") && glh_token_is(name - 1, "."))
        return resolve(reader, start_of_path(reader, name - 1), name - 1, path);
    return name > reader->all.first &&
           (is_one_of(name - 1, GLH_NAMES(":", ",", ">", "*")) || glh_token_is_word(name - 1)) &&
           resolve(reader, name, open, path);
}

static enum glh_source_verdict rust_result(struct reader *reader, struct glh_path *path)
{
    enum glh_rust_target target =
        glh_rust_target(reader->binary, reader->level, reader->callee, path, &reader->all);
    if (target == GLH_RUST_FOUND ||
        (target == GLH_RUST_ASSIGNED && resolve(reader, reader->all.first, reader->all.end, path)))
        return GLH_STATEMENT_NAMES;
    return target == GLH_RUST_NO_CALL ? GLH_NO_SOURCE : GLH_STATEMENT_SILENT;
}

enum glh_source_verdict glh_source_result(glh_binary *binary, const struct glh_call_level *level,
                                          struct glh_ordinal ordinal, struct glh_path *path)
{
    struct reader reader;
    if (!start_reading(&reader, binary, level))
        return GLH_NO_SOURCE;
    if (reader.language->has_line_statements)
        return allocated_array(&reader, ordinal, path);
    if (reader.language->has_let)
        return rust_result(&reader, path);
    token name = find_call(&reader, true);
    if (!name)
        return GLH_NO_SOURCE;
    token open = arguments_of(&reader, name),
          close = open ? glh_token_partner(reader.all, open) : NULL;
    token start = skip_casts(&reader, start_of_path(&reader, name + 1));
    if (!start || (close && (is_selector(close + 1) || glh_token_is(close + 1, "["))))
        return GLH_STATEMENT_SILENT;
    if (glh_token_is(start - 1, "return"))
        return GLH_STATEMENT_RETURNS;
    return (glh_token_is(start - 1, "=") && assigned_path(&reader, start - 1, path)) ||
                   (glh_token_is(start - 1, "(") && initialised_path(&reader, start - 1, path))
               ? GLH_STATEMENT_NAMES
               : GLH_STATEMENT_SILENT;
}

static bool is_of_class(const struct reader *reader, struct glh_path *path)
{
    Dwarf_Die type;
    const char *name =
        path->type.addr && glh_die_peel(&path->type, &type) ? dwarf_diename(&type) : NULL;
    return name && glh_base_name(name, NULL) == reader->class;
}

static bool is_before_site(const struct reader *reader, token at)
{
    const struct glh_location *site = reader->level->location;
    return at->line != site->line ? at->line < site->line : at->column < site->column;
}

/* Compilers put a constructor's call at its variable or at its last bracket, so one between the
 * brackets builds an argument. */
static bool is_in_arguments(const struct reader *reader, token open)
{
    token close = glh_token_partner(reader->all, open);
    return reader->callee == reader->class && reader->level->location->column && close &&
           is_before_site(reader, open) && !is_before_site(reader, close) &&
           distance_from_site(reader, close);
}

/* Constructors and operators are not written by name. Their object is the statement's one path of
 * their class that stands before one of `marks`. */
static bool implicit_object(const struct reader *reader, const char *const *marks,
                            struct glh_path *path)
{
    struct glh_path candidate;
    size_t count = 0;
    for (token at = reader->all.first + 1; at <= reader->all.end; at++) {
        if (!is_one_of(at, marks) || !resolve(reader, start_of_path(reader, at), at, &candidate) ||
            !is_of_class(reader, &candidate) || is_in_arguments(reader, at) ||
            (count && glh_paths_equal(path, &candidate)))
            continue;
        *path = candidate;
        count++;
    }
    return count == 1;
}

static bool called_object(const struct reader *reader, struct glh_path *path)
{
    if (reader->callee == reader->class)
        return implicit_object(reader, GLH_NAMES("(", "{"), path);
    if (g_str_has_prefix(reader->callee, "operator"))
        return implicit_object(reader,
                               GLH_NAMES(g_str_equal(reader->callee, "operator[]")
                                             ? "["
                                             : reader->callee + strlen("operator")),
                               path);
    token name = find_call(reader, false);
    if (name && !is_selector(name - 1))
        return glh_lookup_name(reader->binary, reader->level, "this", path) && glh_path_load(path);
    Dwarf_Die type;
    if (!name || !resolve(reader, start_of_path(reader, name - 1), name - 1, path))
        return false;
    /* Rust follows a reference without a word. */
    bool is_reference =
        reader->language->has_let && glh_die_peel(&path->type, &type) && glh_die_is_pointer(&type);
    return (glh_token_is(name - 1, ".") && !is_reference) || glh_path_arrow(path);
}

static bool passed_object(const struct reader *reader, int position, struct glh_path *path)
{
    token name = find_call(reader, false);
    struct glh_tokens item;
    Dwarf_Die type;
    if (!name || !item_of(reader, arguments_of(reader, name), position, &item))
        return false;
    if (glh_token_is(item.first, "("))
        item.first = glh_token_partner(reader->all, item.first) + 1;
    bool is_address = glh_token_is(item.first, "&"), is_pointee = glh_token_is(item.first, "*");
    item.first += is_address && reader->language->has_let && glh_token_is(item.first + 1, "mut");
    if (!resolve(reader, item.first + (is_address || is_pointee), item.end, path))
        return false;
    bool is_pointer = glh_die_peel(&path->type, &type) && glh_die_is_pointer(&type);
    return is_address || !(is_pointer || is_pointee) || glh_path_arrow(path);
}

enum glh_source_verdict glh_source_argument(glh_binary *binary, const struct glh_call_level *level,
                                            int position, struct glh_path *path)
{
    struct reader reader;
    if (position == GLH_NO_POSITION || !start_reading(&reader, binary, level))
        return GLH_NO_SOURCE;
    return (position == GLH_THIS_POSITION ? called_object(&reader, path)
                                          : passed_object(&reader, position, path))
               ? GLH_STATEMENT_NAMES
               : GLH_NO_SOURCE;
}
