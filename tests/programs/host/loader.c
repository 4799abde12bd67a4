#include "scenario.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

static volatile sig_atomic_t is_over;

static int allocate_under_the_lock(struct dl_phdr_info *module, size_t bytes, void *unused)
{
    (void)module, (void)bytes, (void)unused;
    churn(1);
    return 0;
}

static void *hold_the_loaders_lock(void *unused)
{
    while (!is_over)
        dl_iterate_phdr(allocate_under_the_lock, NULL), usleep(200);
    return unused;
}

/* The plugin is found through this program's RUNPATH, which dlopen takes from its caller. */
static int call_plugin(const char *function)
{
    void *plugin = dlopen("plugin.so", RTLD_NOW | RTLD_LOCAL);
    int result = plugin ? ((int (*)(void))dlsym(plugin, function))() : -1;
    if (plugin)
        dlclose(plugin);
    return result;
}

SCENARIO(loads_and_unwinds_beside_a_lock_holder)
{
    pthread_t thread;
    pthread_create(&thread, NULL, hold_the_loaders_lock, NULL);
    int total = 0;
    for (int round = 0; round < 50; round++) {
        void *frames[32];
        total += call_plugin("throw_and_catch") + backtrace(frames, 32);
        churn(20);
    }
    is_over = 1;
    pthread_join(thread, NULL);
    SHOW(total);
}

SCENARIO(a_plugin_keeps_its_own_operator_new)
{
    churn(1000);
    SHOW(call_plugin("count_own_news"));
}

SCENARIO(a_plugin_exits_a_thread)
{
    churn(1000);
    SHOW(call_plugin("exit_a_thread"));
}

static void *count_frames(void *unused)
{
    void *frames[32];
    churn(1000);
    return (char *)unused + backtrace(frames, 32);
}

SCENARIO(a_threads_stack_has_no_frame_of_ours)
{
    SHOW(in_thread(count_frames, 0));
}
