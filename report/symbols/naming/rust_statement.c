#include "report/symbols/naming/rust_statement.h"

typedef const struct glh_token *token;

static bool is_one_of(token at, const char *const *texts)
{
    return g_strv_contains(texts, at->text);
}

/* What these return holds the same block as their receiver. */
static bool keeps_the_block(token method)
{
    return is_one_of(method, GLH_NAMES("unwrap", "expect", "into", "into_boxed_slice"));
}

/* The token after a chain of paths, calls and methods. `last` gets the name of its last call. */
static token end_of_chain(struct glh_tokens file, token at, token *last)
{
    for (token name = NULL; at && at < file.end; at += at != NULL) {
        if (glh_token_is_word(at)) {
            name = at;
        } else if (glh_token_is(at, "<") && glh_token_is(at - 1, "::")) {
            at = glh_token_partner(file, at);
        } else if (is_one_of(at, GLH_NAMES("(", "["))) {
            if (!name || !keeps_the_block(name))
                *last = glh_token_is(at, "(") || glh_token_is(at - 1, "!") ? name : NULL;
            at = glh_token_partner(file, at);
            name = NULL;
        } else if (!is_one_of(at, GLH_NAMES(".", "::", "!", "?", "\""))) {
            return name ? NULL : at;
        }
    }
    return NULL;
}

/* The token before the chain that `at` is in. */
static token before_chain(struct glh_tokens file, token at)
{
    for (at--; at >= file.first; at--) {
        token partner =
            is_one_of(at, GLH_NAMES(")", "]", ">")) ? glh_token_partner(file, at) : NULL;
        if (partner && (!glh_token_is(at, ">") || glh_token_is(partner - 1, "::")))
            at = partner;
        else if (!glh_token_is_word(at) && !is_one_of(at, GLH_NAMES(".", "::", "!", "?", "\"")))
            break;
    }
    return at;
}

/* The token before the statement, or before the list, that `at` is in. */
static token before_statement(struct glh_tokens file, token at, const char *const *closers)
{
    for (at--; at >= file.first && !is_one_of(at, GLH_NAMES(";", "{", "(", "[")); at--)
        if (is_one_of(at, GLH_NAMES(")", "]", "}")) &&
            !(is_one_of(at, closers) && (at = glh_token_partner(file, at) ?: at)))
            break;
    return at;
}

static bool find_binding(glh_binary *binary, const struct glh_call_level *level,
                         struct glh_tokens left, struct glh_path *path)
{
    token name = left.first + 1 + glh_token_is(left.first + 1, "mut");
    return glh_token_is(left.first, "let") &&
           (name + 1 == left.end || glh_token_is(name + 1, ":")) &&
           glh_lookup_binding(binary, level, name->text, name->line, path);
}

static struct glh_tokens left_of(struct glh_tokens file, token equals)
{
    return (struct glh_tokens){before_statement(file, equals, GLH_NAMES(")", "]")) + 1, equals};
}

/* The struct is the one that a `let` binds, or else the function's result. */
static bool find_field(glh_binary *binary, const struct glh_call_level *level,
                       struct glh_tokens file, token field, struct glh_path *path)
{
    token open = before_statement(file, field, GLH_NAMES(")", "]", "}"));
    if (open <= file.first || !glh_token_is(open, "{") || !glh_token_is_word(open - 1))
        return false;
    token before = before_chain(file, open);
    Dwarf_Die record;
    if (!(glh_token_is(before, "=")
              ? find_binding(binary, level, left_of(file, before), path)
              : glh_path_at_variable(binary, &level->scope->function->die, 0, path)) ||
        !glh_die_peel(&path->type, &record))
        return false;
    g_autofree char *generic = g_strconcat(open[-1].text, "<", NULL);
    const char *name = dwarf_diename(&record) ?: "";
    return (glh_token_is(open - 1, name) || g_str_has_prefix(name, generic) ||
            glh_token_is(open - 1, "Self")) &&
           glh_path_select(path, field->text);
}

enum glh_rust_target glh_rust_target(glh_binary *binary, const struct glh_call_level *level,
                                     const char *callee, struct glh_path *path,
                                     struct glh_tokens *target)
{
    struct glh_tokens file;
    token site = glh_token_at(binary, level->location, &glh_rust, &file), last = NULL;
    token end = site ? end_of_chain(file, site, &last) : NULL;
    if (!site)
        return GLH_RUST_NO_CALL;
    if (!end || !last || !is_one_of(end, GLH_NAMES(";", ",", "}")) ||
        !(glh_token_is(last, callee) || (last == site && glh_token_is(last + 1, "!"))))
        return GLH_RUST_NO_TARGET;
    token before = before_chain(file, site);
    if (glh_token_is(before, ":") && before > file.first &&
        is_one_of(before - 2, GLH_NAMES(",", "{")))
        return find_field(binary, level, file, before - 1, path) ? GLH_RUST_FOUND
                                                                 : GLH_RUST_NO_TARGET;
    if (!glh_token_is(before, "="))
        return GLH_RUST_NO_TARGET;
    *target = left_of(file, before);
    if (!glh_token_is(target->first, "let"))
        return GLH_RUST_ASSIGNED;
    return find_binding(binary, level, *target, path) ? GLH_RUST_FOUND : GLH_RUST_NO_TARGET;
}
