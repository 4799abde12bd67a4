#include "preload/leak/maps.h"

#include <fcntl.h>
#include <string.h>

#include "base/number.h"

enum { LINE_BYTES = 128, FIELDS_BEFORE_NAME = 5 };

static const char *next_field(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Reading a device can change it, and a perf_event ring is full of addresses. */
static bool is_memory(const char *name)
{
    if (begins(name, "/dev/"))
        return begins(name, "/dev/zero") || begins(name, "/dev/shm/") ||
               begins(name, "/dev/hugepages");
    return begins(name, "[anon_shmem:") || (begins(name, "/") && !begins(name, "/sys/"));
}

static void add_mapping(struct glh_span span, const char *rights, const char *name, void *context)
{
    struct glh_maps *maps = context;
    if (begins(name, "/") && rights[2] == 'x')
        glh_spans_add(&maps->code, span.start, span.end);
    if (rights[0] != 'r')
        return;
    if (begins(name, "[stack]"))
        maps->first_stack = span;
    else if (begins(name, "[heap]"))
        maps->heap = (struct glh_span){maps->heap.start ?: span.start, span.end};
    else if (!*name || begins(name, "[anon:"))
        glh_spans_add(&maps->anonymous, span.start, span.end);
    else if (rights[1] == 'w' && is_memory(name))
        glh_spans_add(&maps->files, span.start, span.end);
}

static void visit_line(const char *line, glh_mapping_visitor *visit, void *context)
{
    const char *rights = next_field(line), *name = line;
    for (int i = 0; i < FIELDS_BEFORE_NAME; i++)
        name = next_field(name);
    struct glh_span span;
    if (glh_scan_digits(&line, 16, &span.start) && *line++ == '-' &&
        glh_scan_digits(&line, 16, &span.end))
        visit(span, rights, name, context);
}

bool glh_maps_visit(glh_mapping_visitor *visit, void *context)
{
    /* /proc/self has none once the first thread has exited. */
    long file = GLH_SYSCALL(__NR_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char buffer[4096] = {0}, line[LINE_BYTES] = {0};
    size_t length = 0;
    long bytes;
    while ((bytes = GLH_SYSCALL(__NR_read, file, buffer, sizeof buffer)) > 0) {
        for (const char *at = buffer; at < buffer + bytes; at++) {
            if (*at == '\n') {
                line[length] = '\0';
                visit_line(line, visit, context);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = *at;
            }
        }
    }
    GLH_SYSCALL(__NR_close, file);
    return bytes == 0;
}

bool glh_maps_read(struct glh_maps *maps)
{
    return glh_maps_visit(add_mapping, maps);
}
