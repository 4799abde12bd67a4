/* Loses five blocks, and excuses all but that of 1,600 bytes to LeakSanitizer. */
#include <stdlib.h>

void __lsan_ignore_object(const void *) __attribute__((weak));
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

const char *__lsan_default_suppressions(void)
{
    return "# Known\r\nleak:absent\n  leak:^read_settings$ \r\n";
}

void *volatile sink;

void read_settings(void)
{
    sink = malloc(100);
}

static void lose(size_t bytes, int is_ignored, int is_freed)
{
    sink = calloc(1, bytes);
    if (is_ignored)
        __lsan_ignore_object((char *)sink + 8);
    if (is_freed)
        free(sink);
}

static void scrub(void)
{
    volatile char bytes[8192];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 0;
}

int main(void)
{
    if (!__lsan_ignore_object)
        return 3;
    read_settings();
    lose(200, 1, 0);
    *(void **)sink = malloc(400);
    __lsan_disable();
    lose(800, 0, 0);
    __lsan_enable();
    for (int is_first = 1; is_first >= 0; is_first--)
        lose(1600, is_first, is_first);
    sink = NULL;
    scrub();
    return 0;
}
