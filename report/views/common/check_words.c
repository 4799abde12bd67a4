#include "report/views/common/check_words.h"

#include "report/views/common/phrases.h"

static const struct {
    const char *name, *meaning;
} kinds[GLH_ERROR_KIND_COUNT] = {
    [GLH_ERROR_OVERFLOW] = {"overflow", "An access past either end of a heap block"},
    [GLH_ERROR_USE_AFTER_FREE] = {"use-after-free", "An access to a block that was freed"},
    [GLH_ERROR_INVALID_ACCESS] = {"invalid-access", "An access to memory that is in no object"},
    [GLH_ERROR_DOUBLE_FREE] = {"double-free", "A block is freed again"},
    [GLH_ERROR_BAD_FREE] = {"bad-free", "What is freed is not the start of a heap block"},
    [GLH_ERROR_MISMATCHED_FREE] = {"mismatched-free", "A block is not freed as it was allocated"},
    [GLH_ERROR_UNINITIALISED] = {"uninitialised", "A value is used that was never set"},
    [GLH_ERROR_OVERLAP] = {"overlap", "A copy's source and destination overlap"},
    [GLH_ERROR_RACE] = {"race", "Nothing orders two threads' accesses, of which one is a write"},
    [GLH_ERROR_LOCK_ORDER] = {"lock-order", "Locks are taken in orders that can deadlock"},
    [GLH_ERROR_LOCK_MISUSE] = {"lock-misuse", "A lock or a thread function is misused"},
    [GLH_ERROR_OTHER] = {"other", "Another error that Valgrind reports"},
    [GLH_ERROR_CRASH] = {"crash", "The program crashed"},
    [GLH_ERROR_LEAK] = {"leak", "No pointer to a block is left"},
};

const char *glh_error_kind_name(enum glh_error_kind kind)
{
    return kinds[kind].name;
}

const char *glh_error_kind_meaning(enum glh_error_kind kind)
{
    return kinds[kind].meaning;
}

char *glh_data_words(const struct glh_check_data *data)
{
    if (data->element)
        return g_strdup(data->element);
    if (!data->name)
        return g_strdup_printf("address 0x%" G_GINT64_MODIFIER "x", data->address);
    if (data->has_offset && data->offset)
        return g_strdup_printf("byte %" G_GINT64_FORMAT " of %s", data->offset, data->name);
    return g_strdup(data->name);
}

static char *what_was_done(const struct glh_check_access *access)
{
    return g_strdup_printf("%s of %" G_GUINT64_FORMAT " byte%s", access->verb, access->bytes,
                           glh_plural(access->bytes));
}

char *glh_access_words(const struct glh_check_access *access)
{
    g_autofree char *done = access->verb ? what_was_done(access) : g_strdup("access");
    return g_strdup_printf("%s by thread %u", done, access->thread);
}

static char *access_words(const struct glh_check_error *error, const char *data)
{
    g_autofree char *done =
        error->access.verb ? what_was_done(&error->access) : g_strdup(error->text);
    const char *how = error->kind == GLH_ERROR_USE_AFTER_FREE ? ", after it was freed"
                      : error->kind != GLH_ERROR_OVERFLOW     ? ""
                      : error->data.offset < 0                ? ", before the block's start"
                                                              : ", past the block's end";
    return g_strdup_printf("%s at %s%s", done, data, how);
}

static char *leak_words(const struct glh_check_error *error, const char *data)
{
    GString *words = g_string_new(NULL);
    g_string_printf(words, "%s bytes in %s block%s of %s %s lost",
                    glh_exact(error->lost_bytes - error->indirect_bytes).text,
                    glh_exact(error->count).text, glh_plural(error->count), data,
                    error->doubt ? "may be" : "are");
    if (error->indirect_bytes)
        g_string_append_printf(words, ", and %s more that only they lead to",
                               glh_exact(error->indirect_bytes).text);
    return g_string_free(words, false);
}

char *glh_error_words(const struct glh_check_error *error)
{
    g_autofree char *data = glh_data_words(&error->data);
    g_autofree char *second = glh_data_words(&error->second);
    switch (error->kind) {
    case GLH_ERROR_OVERFLOW:
    case GLH_ERROR_USE_AFTER_FREE:
    case GLH_ERROR_INVALID_ACCESS:
        return access_words(error, data);
    case GLH_ERROR_DOUBLE_FREE:
        return g_strdup_printf("%s is freed again", data);
    case GLH_ERROR_BAD_FREE:
        return g_strdup_printf("%s%s is freed, but no heap block starts there",
                               !error->data.name ? ""
                               : error->data.has_offset || error->data.element
                                   ? "the address of "
                                   : "an address in the ",
                               data);
    case GLH_ERROR_MISMATCHED_FREE:
        return g_strdup_printf("%s is not freed in the way that it was allocated", data);
    case GLH_ERROR_RACE:
        return g_strdup_printf("two threads use %s, with no lock in common and in no set order",
                               data);
    case GLH_ERROR_LOCK_ORDER:
        return g_strdup_printf("%s is locked while %s is held, but elsewhere before it", data,
                               second);
    case GLH_ERROR_LEAK:
        return leak_words(error, data);
    case GLH_ERROR_CRASH:
        return g_strdup_printf("the program was ended by %s", error->text);
    case GLH_ERROR_OVERLAP:
        if (error->data.name)
            return g_strdup_printf("the copy from %s to %s overlaps", second, data);
        return g_strdup(error->text);
    default:
        return error->data.name ? g_strdup_printf("%s: %s", data, error->text)
                                : g_strdup(error->text);
    }
}
