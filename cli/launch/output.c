/* Where a run's recordings go, and which files they turned out to be. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch/private.h"
#include "cli/output_file.h"
#include "cli/pack.h"
#include "report/views/common/terminal.h"
#include "util/each.h"
#include "util/error.h"

static char *as_literal_pattern(const char *text)
{
    GString *pattern = g_string_new(text);
    g_string_replace(pattern, "%", "%%", 0);
    return g_string_free(pattern, false);
}

char *glh_launch_output_for(const glh_launch *launch, pid_t pid)
{
    g_autofree char *here = g_get_current_dir(), *folder = as_literal_pattern(here);
    const char *output = launch->settings.output;
    if (output)
        return g_build_filename(g_path_is_absolute(output) ? "/" : folder, output, NULL);
    g_autofree char *program = g_path_get_basename(launch->command[0]);
    g_autofree char *name = as_literal_pattern(program);
    return g_strdup_printf("%s/glheap.%.100s.%d.glh", folder, name, pid);
}

/* What the library may make of a pattern, for glob(3). */
static GString *wildcards_of(const char *pattern)
{
    GString *wildcards = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] && strchr("phr", at[1])) {
            g_string_append_c(wildcards, '*');
            at++;
            continue;
        }
        at += at[0] == '%' && at[1] == '%';
        if (strchr("*?[\\", *at))
            g_string_append_c(wildcards, '\\');
        g_string_append_c(wildcards, *at);
    }
    return wildcards;
}

static const char *why_not_writable(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return g_strerror(EISDIR);
    g_autofree char *folder = g_path_get_dirname(path), *inside = g_strconcat(folder, "/.", NULL);
    /* A folder with a pattern in its name is known only to the library. */
    return strchr(folder, '%') || access(inside, W_OK) == 0 ? NULL : g_strerror(errno);
}

void glh_launch_check_output(glh_launch *launch)
{
    const char *output = launch->settings.output;
    const char *why_not = why_not_writable(output ? output : "./glheap.glh");
    if (why_not)
        launch->obstacle = g_strdup_printf("cannot write %s: %s; name another file with -o",
                                           output ? output : "in this folder", why_not);
}

bool glh_launch_check_spares(const glh_launch *launch, GError **error)
{
    /* The library replaces a link itself. */
    const char *output = launch->settings.output;
    return !output || g_file_test(output, G_FILE_TEST_IS_SYMLINK) ||
           (glh_outfile_check_spares(output, launch->command, error) &&
            glh_outfile_check_spares(output, (char *[]){launch->program, NULL}, error));
}

static bool read_header(const char *path, struct glh_header *header)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool whole = pread(descriptor, header, sizeof *header, 0) == sizeof *header;
    close(descriptor);
    return whole && memcmp(header->magic, GLH_MAGIC, sizeof header->magic) == 0;
}

void glh_launch_find_files(glh_launch *launch)
{
    g_autoptr(GString) wildcards = wildcards_of(launch->output);
    if (g_str_has_suffix(wildcards->str, ".glh"))
        g_string_truncate(wildcards, wildcards->len - strlen(".glh"));
    g_string_append_c(wildcards, '*');
    glob_t found;
    if (glob(wildcards->str, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct glh_header header;
        if (read_header(found.gl_pathv[i], &header) && header.run_id == launch->run_id)
            g_ptr_array_insert(launch->files, header.flags & GLH_DESCENDANT ? -1 : 0,
                               g_strdup(found.gl_pathv[i]));
    }
    globfree(&found);
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

void glh_launch_pack(const glh_launch *launch)
{
    int status = launch->wait_status;
    const struct glh_metadata outcome[] = {
        {WIFSIGNALED(status) ? GLH_META_RUN_SIGNAL : GLH_META_RUN_STATUS, NULL,
         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)},
        {GLH_META_RUN_USER_NS, NULL, nanoseconds_of(launch->usage.ru_utime)},
        {GLH_META_RUN_SYSTEM_NS, NULL, nanoseconds_of(launch->usage.ru_stime)}};
    g_array_append_vals(launch->metadata, outcome, G_N_ELEMENTS(outcome));
    glh_pack_files(launch->files, launch->metadata);
}

static char *as_typed(const char *path)
{
    g_autofree char *here = g_get_current_dir(), *prefix = g_strconcat(here, "/", NULL);
    if (g_str_has_prefix(path, prefix) && path[strlen(prefix)] != '-')
        path += strlen(prefix);
    return glh_shell_word(path);
}

void glh_launch_announce(const glh_launch *launch)
{
    if (WIFSIGNALED(launch->wait_status))
        glh_say("%s was ended by signal %d (%s)", launch->command[0], WTERMSIG(launch->wait_status),
                g_strsignal(WTERMSIG(launch->wait_status)));
    if (!launch->files->len)
        return;
    g_autofree char *first = as_typed(launch->files->pdata[0]);
    if (launch->files->len == 1)
        glh_say("wrote %s; see it with: glheap report %s", first, first);
    else
        glh_say("wrote %s and %u more for other processes; see them with: glheap report %s", first,
                launch->files->len - 1, first);
}
