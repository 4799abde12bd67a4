/* For the readers that take a path. */
#pragma once
#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path of a file that holds these bytes until the next call. */
static inline const char *input_file(const uint8_t *data, size_t size)
{
    static int file;
    static char *path;
    if (!path) {
        file = memfd_create("input", 0);
        path = g_strdup_printf("/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        g_error("cannot write the input");
    return path;
}
