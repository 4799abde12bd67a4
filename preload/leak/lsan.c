#include "preload/leak/lsan.h"

#include <string.h>

#include "base/text.h"
#include "format/leaks.h"
#include "preload/core/output.h"
#include "preload/heap/ignored.h"
#include "preload/unwind/rebind.h"

extern const char *__lsan_default_suppressions(void) __attribute__((weak));
extern int __lsan_is_turned_off(void) __attribute__((weak));

static void ignore_object(const void *address)
{
    if (glh_liveness.recording)
        glh_ignore_block(glh_blocks_find(&glh_process.heap, (uintptr_t)address));
}

static void disable(void)
{
    glh_ignores_new_blocks++;
}

static void enable(void)
{
    glh_ignores_new_blocks -= glh_ignores_new_blocks > 0;
}

void glh_lsan_start(void)
{
    static void *none;
    static const struct glh_redirection imports[] = {
        {"__lsan_ignore_object", (void *)ignore_object, &none},
        {"__lsan_disable", (void *)disable, &none},
        {"__lsan_enable", (void *)enable, &none},
    };
    if (!glh_first_definition(imports->name))
        glh_bind_missing(imports, GLH_COUNT_OF(imports));
}

static void write_pattern(size_t number, const char *pattern, size_t length)
{
    char key_chars[64], chars[1024];
    struct glh_text key = GLH_TEXT(key_chars), text = GLH_TEXT(chars);
    while (length && (unsigned char)pattern[length - 1] <= ' ')
        length--;
    glh_text_add(&key, GLH_META_SUPPRESSION_PREFIX "program.");
    glh_text_add_number(&key, number);
    glh_text_add_part(&text, pattern, length);
    if (length && length < sizeof chars)
        glh_output_metadata(key_chars, chars, 0);
}

void glh_lsan_write_suppressions(void)
{
    static const char prefix[] = "leak:";
    if (__lsan_is_turned_off && __lsan_is_turned_off())
        write_pattern(0, "*", 1);
    const char *line = __lsan_default_suppressions ? __lsan_default_suppressions() : NULL;
    for (size_t number = 1; line && *line; number++) {
        line += strspn(line, " \t\r\n");
        size_t length = strcspn(line, "\n");
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            write_pattern(number, line + strlen(prefix), length - strlen(prefix));
        line += length;
    }
}
