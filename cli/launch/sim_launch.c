#include "cli/launch/sim_launch.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/error.h"
#include "util/words.h"

/* The file is sparse, and exact counts cannot be thinned. */
#define RECORDING_SIZE "4G"
#define MAX_STACK_BYTES (4ULL << 30)

static const char *const core_options[] = {
    "--tool=glheap",
    "--command-line-only=yes", /* VALGRIND_OPTS may hold options of other tools */
    "--quiet",
    "--trace-children=yes",
    "--fair-sched=yes", /* or a thread that spins can keep the others waiting */
    "--vgdb=no",
    NULL};

static char *find_launcher(GError **error)
{
    char *launcher = glh_find_own_file("sim/glheap-launcher");
    launcher = launcher ? launcher : glh_find_own_file("glheap-launcher");
    if (!launcher)
        glh_fail(error, "this glheap was built without its simulator; install Valgrind (apt-get "
                        "install valgrind), then build glheap again");
    return launcher;
}

static void add_geometry(GStrvBuilder *words, const struct glh_geometry *geometry)
{
    for (enum glh_cache_name cache = 0; cache < GLH_CACHE_COUNT; cache++) {
        char shape[GLH_GEOMETRY_TEXT_BYTES];
        glh_text_add_shape(&(struct glh_text){shape, sizeof shape}, cache, geometry->caches[cache]);
        g_autofree char *option = g_strdup_printf("--%s=%s", glh_cache_names[cache], shape);
        g_strv_builder_add(words, option);
    }
}

/* Valgrind would stop at 16 MiB whatever `ulimit -s` says. */
static void add_stack_size(GStrvBuilder *words)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    g_autofree char *option =
        g_strdup_printf("--main-stacksize=%llu", MIN(limit.rlim_cur, MAX_STACK_BYTES));
    g_strv_builder_add(words, option);
}

static bool prepare_launch(glh_launch *launch, char **command, GError **error)
{
    if (!g_environ_getenv(launch->environment, "GLHEAP_MAX_SIZE") &&
        !glh_launch_set(launch, "max-size", RECORDING_SIZE, error))
        return false;
    if (!glh_launch_prepare(launch, command, error))
        return false;
    return !launch->obstacle || glh_fail(error, "%s", launch->obstacle);
}

char **glh_sim_prepare(glh_launch *launch, char **command, const glh_cache_options *caches,
                       const char *const *tool_options, GError **error)
{
    struct glh_geometry geometry;
    if (!glh_cache_options_geometry(caches, &geometry, error))
        return NULL;
    g_autofree char *launcher = find_launcher(error);
    if (!launcher || !prepare_launch(launch, command, error))
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, launcher);
    glh_add_words(words, core_options);
    add_stack_size(words);
    add_geometry(words, &geometry);
    if (caches->explain)
        g_strv_builder_add(words, "--explain");
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        g_strv_builder_add(words, "--progress");
    if (tool_options)
        glh_add_words(words, tool_options);
    g_strv_builder_add(words, "--");
    return g_strv_builder_end(words);
}

bool glh_sim_check_ran(const glh_launch *launch, GError **error)
{
    return launch->files->len || WIFSIGNALED(launch->wait_status) ||
           glh_fail(error,
                    "nothing was simulated, because %s did not start under Valgrind; see "
                    "the messages above",
                    launch->command[0]);
}
