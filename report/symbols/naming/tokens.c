#include "report/symbols/naming/tokens.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 32 << 20, MAX_STATEMENT_TOKENS = 2000, FIXED_FORM_MARGIN = 6 };

struct source {
    GArray *tokens; /* the first and the last are ";" */
    GStringChunk *texts;
};

struct lexer {
    struct source *source;
    const char *at, *line_start;
    uint32_t line;
    bool is_by_line, is_fixed_form;
};

static void add_token(struct lexer *lexer, const char *text)
{
    struct glh_token token = {g_string_chunk_insert_const(lexer->source->texts, text), lexer->line,
                              lexer->at - lexer->line_start + 1};
    g_array_append_val(lexer->source->tokens, token);
}

static void skip_to(struct lexer *lexer, const char *end)
{
    for (; lexer->at < end; lexer->at++)
        if (*lexer->at == '\n') {
            lexer->line++;
            lexer->line_start = lexer->at + 1;
        }
}

static const char *end_of_line(const char *at, bool with_continuations)
{
    for (at = strchrnul(at, '\n');
         with_continuations && *at && at[at[-1] == '\r' ? -2 : -1] == '\\';)
        at = strchrnul(at + 1, '\n');
    return at;
}

/* NULL for a quote that is not closed on its line, such as Rust's lifetimes. */
static const char *end_of_literal(const struct lexer *lexer)
{
    enum { LONGEST_CHARACTER = 6 };
    const char *at = lexer->at + 1;
    for (; *at && *at != '\n' && *at != *lexer->at; at++)
        at += *at == '\\' && at[1] && !lexer->is_by_line;
    bool is_too_long =
        *lexer->at == '\'' && !lexer->is_by_line && at - lexer->at > LONGEST_CHARACTER;
    return *at == *lexer->at && !is_too_long ? at + 1 : NULL;
}

/* NULL if there is no comment here. */
static const char *end_of_comment(const struct lexer *lexer)
{
    const char *at = lexer->at;
    if (*at == '#' && lexer->line_start + strspn(lexer->line_start, " \t") == at)
        return end_of_line(at, true);
    if (lexer->is_by_line)
        return *at == '!' || (lexer->is_fixed_form && at == lexer->line_start && strchr("cC*", *at))
                   ? end_of_line(at, false)
                   : NULL;
    if (!strncmp(at, "//", 2))
        return end_of_line(at, false);
    if (strncmp(at, "/*", 2) != 0)
        return NULL;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

static size_t length_of_token(const char *at)
{
    static const char *const pairs[] = {"->", "::", "==", "!=", "<=", ">=", "+=", "-=", "*=",
                                        "/=", "|=", "&=", "=>", "++", "--", "<<", NULL};
    size_t length = 0;
    while (g_ascii_isalnum(at[length]) || at[length] == '_')
        length++;
    return length ?: g_strv_contains(pairs, (char[]){at[0], at[1], 0}) ? 2U : 1U;
}

/* Where lines end statements, ends the one before the token that is next, unless it is continued.
 * Returns true if that token is only the mark of a continuation. */
static bool start_line(struct lexer *lexer)
{
    GArray *tokens = lexer->source->tokens;
    const struct glh_token *last = &g_array_index(tokens, struct glh_token, tokens->len - 1);
    if (!lexer->is_by_line || last->line == lexer->line)
        return false;
    if (glh_token_is(last, "&")) {
        g_array_set_size(tokens, tokens->len - 1);
        return *lexer->at == '&';
    }
    if (lexer->is_fixed_form && lexer->at - lexer->line_start == FIXED_FORM_MARGIN - 1)
        return true;
    struct glh_token end = {";", last->line, last->column + 1};
    g_array_append_val(tokens, end);
    return false;
}

static void read_token(struct lexer *lexer)
{
    const char *literal = *lexer->at == '"' || *lexer->at == '\'' ? end_of_literal(lexer) : NULL;
    size_t length = length_of_token(lexer->at);
    char text[128] = "\"";
    for (size_t i = 0; !literal && i < MIN(length, sizeof text - 1); i++) {
        text[i] = lexer->is_by_line ? g_ascii_tolower(lexer->at[i]) : lexer->at[i];
        text[i + 1] = '\0';
    }
    add_token(lexer, text);
    skip_to(lexer, literal ?: lexer->at + length);
}

static void tokenise(struct lexer *lexer)
{
    add_token(lexer, ";");
    uint32_t line_begun = 0;
    lexer->line = 1;
    while (*lexer->at) {
        const char *comment = end_of_comment(lexer);
        if (comment || g_ascii_isspace(*lexer->at)) {
            skip_to(lexer, comment ?: lexer->at + 1);
            continue;
        }
        bool is_mark = line_begun != lexer->line && start_line(lexer);
        line_begun = lexer->line;
        if (is_mark)
            lexer->at++;
        else
            read_token(lexer);
    }
    add_token(lexer, ";");
}

static void free_source(void *pointer)
{
    struct source *source = pointer;
    g_array_unref(source->tokens);
    g_string_chunk_free(source->texts);
    g_free(source);
}

static bool is_of_the_build(const glh_binary *binary, const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= MAX_SOURCE_BYTES &&
           status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec <=
               binary->built_ns;
}

static const GArray *tokens_of(glh_binary *binary, const char *path,
                               const struct glh_language *language)
{
    GHashTable *sources = glh_binary_cache(binary, "source tokens", free_source);
    struct source *source = g_hash_table_lookup(sources, path);
    if (source)
        return source->tokens;
    source = g_new(struct source, 1);
    *source = (struct source){g_array_new(false, false, sizeof(struct glh_token)),
                              g_string_chunk_new(4096)};
    g_hash_table_insert(sources, (char *)path, source);
    g_autofree char *text = NULL, *suffix = g_ascii_strdown(strrchr(path, '.') ?: "", -1);
    bool is_fixed_form = g_strv_contains(GLH_NAMES(".f", ".for", ".f77", ".ftn"), suffix);
    if (is_of_the_build(binary, path) && g_file_get_contents(path, &text, NULL, NULL))
        tokenise(
            &(struct lexer){source, text, text, 0, language->has_line_statements, is_fixed_form});
    return source->tokens;
}

static bool ends_statement(const struct glh_token *token)
{
    return strchr(";{}", *token->text);
}

/* The first token that starts after a line and column. */
static const struct glh_token *token_after(const GArray *tokens, uint32_t line, uint32_t column)
{
    size_t low = 1, high = tokens->len - 1;
    while (low < high) {
        const struct glh_token *middle = &g_array_index(tokens, struct glh_token, (low + high) / 2);
        if (middle->line < line || (middle->line == line && middle->column <= column))
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return &g_array_index(tokens, struct glh_token, low);
}

const struct glh_token *glh_token_at(glh_binary *binary, const struct glh_location *location,
                                     const struct glh_language *language, struct glh_tokens *file)
{
    const GArray *tokens =
        location->file && location->column ? tokens_of(binary, location->file, language) : NULL;
    if (!tokens || !tokens->len)
        return NULL;
    const struct glh_token *all = &g_array_index(tokens, struct glh_token, 0);
    const struct glh_token *found = token_after(tokens, location->line, location->column) - 1;
    *file = (struct glh_tokens){all + 1, all + tokens->len - 1};
    return found > all && found->line == location->line ? found : NULL;
}

bool glh_statement_at(glh_binary *binary, const struct glh_location *location,
                      const struct glh_language *language, struct glh_tokens *statement)
{
    const GArray *tokens =
        location->file && location->line ? tokens_of(binary, location->file, language) : NULL;
    if (!tokens || !tokens->len)
        return false;
    uint32_t column = language->has_line_statements ? 0 : location->column;
    const struct glh_token *last = token_after(tokens, location->line, column ?: UINT32_MAX) - 1;
    const struct glh_token *first = column ? last : token_after(tokens, location->line, 0);
    if (last->line != location->line)
        return false;
    while (!ends_statement(first - 1))
        first--;
    while (!ends_statement(last))
        last++;
    *statement = (struct glh_tokens){first, last};
    return last - first <= MAX_STATEMENT_TOKENS;
}

const struct glh_token *glh_token_partner(struct glh_tokens within, const struct glh_token *bracket)
{
    static const char brackets[] = "()[]<>{}";
    const char *own = bracket->text[1] ? NULL : strchr(brackets, *bracket->text);
    if (!own)
        return NULL;
    int direction = (own - brackets) % 2 ? -1 : 1, depth = 0;
    for (const struct glh_token *at = bracket; at >= within.first && at < within.end;
         at += direction) {
        depth += at->text[1] ? 0 : (*at->text == *own) - (*at->text == own[direction]);
        if (!depth)
            return at;
    }
    return NULL;
}
