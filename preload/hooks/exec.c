/* exec discards our timers and rings, but a seccomp filter that forbids our calls outlives it.
 * libc's variants do not call one another through us, so each is here. Any may run in a child of
 * vfork, and must then change nothing. */
#include <alloca.h>
#include <fcntl.h>
#include <stdarg.h>

#include "preload/core/bus_error.h"
#include "preload/core/environment.h"
#include "preload/core/file.h"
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

/* Why an image that is started now with these variables will not be recorded. */
static enum glh_loss loss_of(char *const *variables)
{
    if (!glh_liveness.recording)
        return GLH_NO_LOSS;
    if (glh_process.files_forbidden)
        return GLH_LOSS_CONFINED;
    if (!glh_variables_join_run(variables))
        return GLH_LOSS_ENVIRONMENT;
    long error = glh_file_check_folder();
    return error ? glh_loss_of_error(error) : GLH_NO_LOSS;
}

static int forward_with_own_mask(struct image image)
{
    struct glh_bus_leave leave = glh_bus_before_exec();
    int result = glh_process.confined || glh_process.files_forbidden ? forward_confined(image)
                                                                     : forward(image);
    glh_bus_after_exec(leave);
    return result;
}

static int end_recording_and_forward(struct image image)
{
    glh_process_flush();
    /* Other threads would write on while a failed exec brings the file back. */
    bool is_dropped = glh_is_single_threaded() && glh_output_drop_if_idle();
    glh_leaks_note_exec(true);
    glh_output_before_exec();
    int result = forward_with_own_mask(image);
    glh_leaks_note_exec(false);
    glh_output_after_exec(is_dropped);
    return result;
}

static int replace_image(struct image image)
{
    enum glh_loss loss = loss_of(image.variables);
    glh_family_count(loss, 1);
    bool is_here = glh_self && glh_liveness.recording && glh_process_ready_here();
    int result = is_here ? end_recording_and_forward(image) : forward_with_own_mask(image);
    glh_family_count(loss, -1);
    if (is_here)
        glh_output_note_losses();
    return result;
}

/* libc's own ways to start a program reach exec past our hooks on it. */
#define RETURN_SPAWNED(variables, call, has_started)                                               \
    enum glh_loss loss = loss_of(variables);                                                       \
    struct glh_bus_leave leave = glh_bus_before_exec();                                            \
    __auto_type result = call;                                                                     \
    glh_bus_after_exec(leave);                                                                     \
    if (loss != GLH_NO_LOSS && (has_started) && glh_process_ready_here()) {                        \
        glh_family_count(loss, 1);                                                                 \
        glh_output_note_losses();                                                                  \
    }                                                                                              \
    return result

GLH_EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const arguments[],
                           char *const variables[])
{
    RETURN_SPAWNED(variables,
                   GLH_NEXT(posix_spawn)(pid, path, actions, attributes, arguments, variables),
                   result == 0);
}

GLH_EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                            const posix_spawnattr_t *attributes, char *const arguments[],
                            char *const variables[])
{
    RETURN_SPAWNED(variables,
                   GLH_NEXT(posix_spawnp)(pid, file, actions, attributes, arguments, variables),
                   result == 0);
}

GLH_EXPORT int system(const char *command)
{
    RETURN_SPAWNED(environ, GLH_NEXT(system)(command), command && result != -1);
}

GLH_EXPORT FILE *popen(const char *command, const char *mode)
{
    RETURN_SPAWNED(environ, GLH_NEXT(popen)(command, mode), result);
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
