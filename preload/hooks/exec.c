/* exec discards our timers and rings, but a seccomp filter that forbids our calls outlives it.
 * libc's variants do not call one another through us, so each is here. Any may run in a child of
 * vfork, and must then change nothing. */
#include <alloca.h>
#include <fcntl.h>
#include <stdarg.h>

#include "preload/core/environment.h"
#include "preload/core/next.h"
#include "preload/core/output.h"
#include "preload/leak/leaks.h"
#include "preload/process.h"
#include "preload/thread.h"

enum way { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, AT_FOLDER };

struct image {
    enum way way;
    const char *path;
    char *const *arguments;
    char *const *variables;
    int descriptor, flags;
};

static int forward(struct image image)
{
    switch (image.way) {
    case BY_PATH:
        return GLH_NEXT(execve)(image.path, image.arguments, image.variables);
    case BY_SEARCH:
        return GLH_NEXT(execvpe)(image.path, image.arguments, image.variables);
    case BY_DESCRIPTOR:
        return GLH_NEXT(fexecve)(image.descriptor, image.arguments, image.variables);
    default: /* glibc has no such function before 2.34 */
        return (int)glh_libc_result(GLH_SYSCALL(__NR_execveat, image.descriptor, image.path,
                                                image.arguments, image.variables, image.flags));
    }
}

static int forward_confined(struct image image)
{
    char **room = alloca(glh_confined_variables_bytes(image.variables));
    image.variables = glh_confined_variables(image.variables, room);
    return forward(image);
}

static int replace_image(struct image image)
{
    if (glh_process.confined || glh_process.files_forbidden)
        return forward_confined(image);
    if (!glh_self || !glh_liveness.recording || !glh_process_ready_here())
        return forward(image);
    glh_process_flush();
    glh_output_drop_if_idle();
    glh_leaks_note_exec(true);
    int result = forward(image);
    glh_leaks_note_exec(false);
    return result;
}

GLH_EXPORT int execve(const char *path, char *const arguments[], char *const variables[])
{
    return replace_image((struct image){BY_PATH, path, arguments, variables});
}

GLH_EXPORT int execv(const char *path, char *const arguments[])
{
    return replace_image((struct image){BY_PATH, path, arguments, environ});
}

GLH_EXPORT int execvpe(const char *file, char *const arguments[], char *const variables[])
{
    return replace_image((struct image){BY_SEARCH, file, arguments, variables});
}

GLH_EXPORT int execvp(const char *file, char *const arguments[])
{
    return replace_image((struct image){BY_SEARCH, file, arguments, environ});
}

GLH_EXPORT int fexecve(int descriptor, char *const arguments[], char *const variables[])
{
    return replace_image((struct image){BY_DESCRIPTOR, NULL, arguments, variables, descriptor});
}

GLH_EXPORT int execveat(int folder, const char *path, char *const arguments[],
                        char *const variables[], int flags)
{
    return replace_image((struct image){AT_FOLDER, path, arguments, variables, folder, flags});
}

static int replace_with_list(struct image image, bool has_variables, const char *first,
                             va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = alloca(count * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    image.arguments = arguments;
    image.variables = has_variables ? va_arg(rest, char **) : environ;
    return replace_image(image);
}

#define LIST_VARIANT(name, how, has_variables)                                                     \
    GLH_EXPORT int name(const char *path, const char *first, ...)                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = replace_with_list((struct image){how, path}, has_variables, first, rest);     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_VARIANT(execl, BY_PATH, false)
LIST_VARIANT(execle, BY_PATH, true)
LIST_VARIANT(execlp, BY_SEARCH, false)
