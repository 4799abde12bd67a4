/* Starts the Valgrind tool that lies beside it. Valgrind runs it again at each exec that it
 * follows, which the system's launcher could not do for a tool outside Valgrind's own folder. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/settings.h"

#define PADDING_VARIABLE "GLHEAP_PADDING"

enum { PADDED_BYTES = 16 << 10 };

static void move_to_end(const char *name)
{
    const char *value = getenv(name);
    if (value && unsetenv(name) == 0)
        setenv(name, value, 1);
}

/* The program's stack starts below its environment. Padding that to a round size keeps the stack
 * at the same addresses, and so the counts the same, whatever the output is called. */
static void pad_environment(void)
{
    static char padding[PADDED_BYTES];
    unsetenv(PADDING_VARIABLE);
    move_to_end(GLH_RUN_VARIABLE);
    move_to_end("GLHEAP_OUTPUT");
    size_t bytes = 0;
    for (char **variable = environ; *variable; variable++)
        bytes += strlen(*variable) + 1 + sizeof *variable;
    memset(padding, '.', PADDED_BYTES - 1 - bytes % PADDED_BYTES);
    setenv(PADDING_VARIABLE, padding, 1);
}

/* The portable build carries the library that Valgrind's core preloads. */
static void use_own_valgrind_files(const char *launcher)
{
    char folder[PATH_MAX], path[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(launcher, '/') - launcher), launcher);
    snprintf(path, sizeof path, "%s/vgpreload_core%s.so", folder, strchr(GLH_TOOL_NAME, '-'));
    if (access(path, R_OK) == 0)
        setenv("VALGRIND_LIB", folder, 1);
}

int main(int argc, char **argv)
{
    (void)argc;
    char path[PATH_MAX + sizeof GLH_TOOL_NAME];
    if (realpath("/proc/self/exe", path)) {
        setenv("VALGRIND_LAUNCHER", path, 1);
        use_own_valgrind_files(path);
        pad_environment();
        memcpy(strrchr(path, '/') + 1, GLH_TOOL_NAME, sizeof GLH_TOOL_NAME);
        execv(path, argv);
    }
    fprintf(stderr, "glheap: cannot start " GLH_TOOL_NAME ": %s; install glheap again\n",
            strerror(errno));
    return 2;
}
