#include "util/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/progress.h"

bool glh_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("glheap"), 0, format, arguments));
    va_end(arguments);
    return false;
}

void glh_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = glh_printable(message);
    glh_progress_end();
    fprintf(stderr, "glheap: %s\n", line);
}

int glh_status_without_memory = 2;

static _Noreturn void end_without_memory(void)
{
    static const char line[] = "glheap: out of memory; allow it more (see ulimit -v and -d), or "
                               "read fewer recordings at once\n";
    (void)!write(STDERR_FILENO, line, sizeof line - 1);
    _exit(glh_status_without_memory);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        end_without_memory();
    g_log_default_handler(domain, level, message, data);
}

/* Some of GLib's allocators abort with no log, and other libraries use the null pointer. */
static void on_crash(int number)
{
    if (errno == ENOMEM)
        end_without_memory();
    raise(number);
}

__attribute__((constructor)) static void watch_for_lack_of_memory(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_glib_error, NULL);
    /* Without memory for its message, GLib logs its error until the stack overflows. */
    static char stack[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int numbers[] = {SIGABRT, SIGSEGV};
    const struct sigaction ours = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    struct sigaction found;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(numbers[i], &ours, NULL);
}

/* Besides the controls: what ends a line elsewhere, and what reorders the text around it. */
static bool is_command(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR || character == 0x061c || character == 0x200e ||
           character == 0x200f || (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *glh_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(printable, is_command(character) ? '?' : character);
    }
    return g_string_free(printable, false);
}
