#include "preload/core/environment.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/number.h"
#include "base/small_file.h"
#include "base/text.h"
#include "preload/core/memory.h"
#include "preload/core/system.h"

extern void *__libc_stack_end;

struct glh_environment glh_environment;

static const char *value_in(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *glh_variable(const char *name)
{
    const uintptr_t *argument_count = __libc_stack_end;
    for (char **entry = (char **)argument_count + *argument_count + 2; *entry; entry++) {
        const char *value = value_in(*entry, name);
        if (value)
            return *value ? value : NULL;
    }
    return NULL;
}

/* Servers write their titles over the environment. */
static const char *lasting_copy(const char *text)
{
    size_t bytes = text ? strlen(text) + 1 : 0;
    char *copy = text ? glh_allocate(bytes) : NULL;
    return copy ? memcpy(copy, text, bytes) : text;
}

static bool read_settings(struct glh_settings *settings)
{
    *settings = GLH_DEFAULT_SETTINGS;
    for (const struct glh_option *option = glh_options; option->name; option++) {
        const char *text = glh_variable(option->variable);
        if (text && !glh_option_parse(option, text, settings)) {
            GLH_COMPLAIN(option->variable, " is '", text, "', expected ", option->expected,
                         "; the program runs unprofiled");
            return false;
        }
    }
    settings->output = lasting_copy(settings->output);
    const char *conflict = glh_settings_conflict(settings);
    if (conflict)
        GLH_COMPLAIN(conflict, "; the program runs unprofiled");
    return !conflict;
}

static int64_t number_in(const char *variable, int64_t otherwise)
{
    const char *text = glh_variable(variable);
    uint64_t number;
    return text && glh_value_parse(GLH_VALUE_COUNT, text, &number) && number <= INT32_MAX
               ? (int64_t)number
               : otherwise;
}

static const char *parent_variable(long parent, const char *name)
{
    static char entries[64 * 1024];
    static long length;
    if (!length) {
        char buffer[32];
        struct glh_text path = GLH_TEXT(buffer);
        glh_text_add(&path, "/proc/");
        glh_text_add_number(&path, (uint64_t)parent);
        glh_text_add(&path, "/environ");
        length = glh_read_small_file(path.chars, entries, sizeof entries);
    }
    for (const char *entry = entries; entry < entries + length; entry += strlen(entry) + 1)
        if (value_in(entry, name))
            return value_in(entry, name);
    return "";
}

static void find_place_in_run(void)
{
    struct glh_environment *own = &glh_environment;
    glh_job_read(&own->job, glh_variable);
    const char *run = glh_variable(GLH_RUN_VARIABLE), *rank_variable = own->job.rank_variable;
    long parent = GLH_SYSCALL(__NR_getppid);
    if (run) {
        if (glh_scan_digits(&run, 16, &own->run_id) && *run++ == ':' &&
            glh_scan_digits(&run, 16, &own->launcher) && *run++ == ':')
            glh_scan_digits(&run, 16, &own->ledger_descriptor);
        own->lazy_output = own->descendant = own->launcher != (uint64_t)parent;
    } else {
        own->run_id = glh_mix(glh_clock_ns(CLOCK_REALTIME)) ^ glh_mix(glh_ticks()) >> 7 ^
                      (uint64_t)GLH_SYSCALL(__NR_getpid) << 40;
        own->lazy_output = strstr(parent_variable(parent, "LD_PRELOAD"), "libglheap");
    }
    if (own->lazy_output && rank_variable)
        own->lazy_output =
            strcmp(parent_variable(parent, rank_variable), glh_variable(rank_variable)) == 0;
}

static void find_program(void)
{
    struct glh_environment *own = &glh_environment;
    GLH_SYSCALL(__NR_getcwd, own->folder, sizeof own->folder);
    const char *started_as = (const char *)getauxval(AT_EXECFN);
    /* With no interpreter, the executable is the loader, which was given the program's name. */
    if (!getauxval(AT_BASE) || GLH_SYSCALL(__NR_readlinkat, AT_FDCWD, "/proc/self/exe",
                                           own->program, sizeof own->program - 1) <= 0) {
        struct glh_text path = GLH_TEXT(own->program);
        if (started_as && *started_as != '/') {
            glh_text_add(&path, own->folder);
            glh_text_add(&path, "/");
        }
        glh_text_add(&path, started_as ? started_as : "/unknown");
    }
    const char *slash = strrchr(own->program, '/');
    own->name = slash ? slash + 1 : own->program;
}

bool glh_read_environment(struct glh_settings *settings)
{
    if (!read_settings(settings))
        return false;
    glh_environment.sysfs = lasting_copy(glh_variable(GLH_SYSFS_VARIABLE));
    glh_environment.harmless_filters = (uint32_t)number_in(GLH_PERF_SAFE_VARIABLE, 0);
    find_place_in_run();
    find_program();
    struct utsname system = {0};
    GLH_SYSCALL(__NR_uname, &system);
    memcpy(glh_environment.host, system.nodename, sizeof glh_environment.host - 1);
    return true;
}

size_t glh_confined_variables_bytes(char *const *variables)
{
    size_t count = 0;
    while (variables && variables[count])
        count++;
    return (count + 2) * sizeof *variables;
}

char **glh_confined_variables(char *const *variables, char **room)
{
    char **end = room;
    for (; variables && *variables; variables++)
        if (!value_in(*variables, GLH_CONFINED_VARIABLE))
            *end++ = *variables;
    end[0] = GLH_CONFINED_VARIABLE "=1";
    end[1] = NULL;
    return room;
}

static const char *preloaded_name; /* NULL unless LD_PRELOAD brought us */
static bool has_launcher;

void glh_environment_note_library(const char *path)
{
    const char *list = glh_variable("LD_PRELOAD"), *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    preloaded_name = list && strstr(list, name) ? name : NULL;
    has_launcher = glh_variable(GLH_RUN_VARIABLE);
}

bool glh_variables_join_run(char *const *variables)
{
    bool is_preloaded = !preloaded_name, knows_run = !has_launcher;
    if (!glh_can_read((uintptr_t)variables))
        return is_preloaded && knows_run;
    for (; *variables; variables++) {
        const char *list = value_in(*variables, "LD_PRELOAD");
        is_preloaded |= list && preloaded_name && strstr(list, preloaded_name);
        knows_run |= value_in(*variables, GLH_RUN_VARIABLE) != NULL;
    }
    return is_preloaded && knows_run;
}
