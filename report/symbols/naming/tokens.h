/* The statements of source files, as tokens. Comments and preprocessor lines are left out, and
 * continued lines are joined. */
#pragma once
#include "report/symbols/binary/binary.h"
#include "report/symbols/lang/language.h"

struct glh_token {
    const char *text; /* in lower case where case does not count; `"` for any literal text */
    uint32_t line, column;
};

/* A statement always has a token on either side of it. */
struct glh_tokens {
    const struct glh_token *first, *end;
};

/* The statement at a location, or with no column those of its line. False if the file is gone, or
 * was changed after the build. */
bool glh_statement_at(glh_binary *binary, const struct glh_location *location,
                      const struct glh_language *language, struct glh_tokens *statement);

/* The token at a location's column, or NULL; and all the tokens of its file. */
const struct glh_token *glh_token_at(glh_binary *binary, const struct glh_location *location,
                                     const struct glh_language *language, struct glh_tokens *file);

static inline bool glh_token_is(const struct glh_token *token, const char *text)
{
    return g_str_equal(token->text, text);
}

static inline bool glh_token_is_word(const struct glh_token *token)
{
    return g_ascii_isalpha(*token->text) || *token->text == '_';
}

/* The bracket that pairs with one of ()[]<>{}, or NULL. */
const struct glh_token *glh_token_partner(struct glh_tokens within,
                                          const struct glh_token *bracket);
