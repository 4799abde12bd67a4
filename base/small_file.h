/* Reads a file of /proc or /sys without libc. Safe in a signal handler. */
#pragma once
#include <fcntl.h>
#include <stddef.h>

#include "arch_syscall.h"

/* Reads the start of a file as a string, less trailing blanks. Returns the length, or minus the
 * error number and an empty string. */
static inline long glh_read_small_file(const char *path, char *text, size_t capacity)
{
    text[0] = '\0';
    long file = GLH_SYSCALL(__NR_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return file;
    long length = GLH_SYSCALL(__NR_read, file, text, capacity - 1);
    GLH_SYSCALL(__NR_close, file);
    text[length > 0 ? length : 0] = '\0';
    while (length > 0 && text[length - 1] && text[length - 1] <= ' ')
        text[--length] = '\0';
    return length;
}
