#include "scenario.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <iconv.h>
#include <link.h>
#include <wchar.h>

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
static int call_plugin(const char *file, const char *function)
{
    void *plugin = dlopen(file, RTLD_NOW | RTLD_LOCAL);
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
        total += call_plugin("plugin.so", "throw_and_catch") + backtrace(frames, 32);
        churn(20);
    }
    is_over = 1;
    pthread_join(thread, NULL);
    SHOW(total);
}

/* A free makes a thread read the samples that wait in other threads' rings. */
static void *free_all_the_time(void *unused)
{
    while (!is_over) {
        void *block = malloc(32);
        USE(block);
        free(block);
    }
    return unused;
}

static void repeat_beside_frees(int (*step)(int round))
{
    pthread_t threads[3];
    int total = 0;
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, free_all_the_time, NULL);
    for (int round = 0; round < 600; round++)
        total += step(round);
    is_over = 1;
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    SHOW(total);
}

static int run_and_unload_plugin(int round)
{
    fenced(4096 * (size_t)(1 + round % 7)); /* moves it, so that its tables are read anew */
    return call_plugin("busy_plugin.so", "work_when_unloaded");
}

SCENARIO(a_plugin_goes_just_after_it_ran)
{
    repeat_beside_frees(run_and_unload_plugin);
}

/* glibc unloads a character set's module when a few others have been closed after it. */
static int convert_and_close(int round)
{
    static char text[1 << 15], converted[sizeof text];
    char name[16], *from = text, *to = converted;
    size_t left = sizeof text, room = sizeof converted;
    snprintf(name, sizeof name, "ISO-8859-%d", 1 + round % 9);
    iconv_t converter = iconv_open(name, "UTF-8");
    return converter != (iconv_t)-1 && iconv(converter, &from, &left, &to, &room) == 0 &&
           iconv_close(converter) == 0;
}

SCENARIO(a_converter_goes_just_after_it_ran)
{
    repeat_beside_frees(convert_and_close);
}

static int write_wide_and_close(int round)
{
    static wchar_t text[1 << 13];
    char mode[32];
    snprintf(mode, sizeof mode, "w,ccs=ISO-8859-%d", 1 + round % 9);
    wmemset(text, L'a', sizeof text / sizeof *text - 1);
    FILE *stream = fopen("/dev/null", mode);
    return stream && fputws(text, stream) >= 0 && fclose(stream) == 0;
}

SCENARIO(a_wide_stream_goes_just_after_it_was_written)
{
    repeat_beside_frees(write_wide_and_close);
}

extern const char count_down[], count_down_end[];
__asm__(".text\n count_down: 1: sub $1, %edi\n jnz 1b\n ret\n count_down_end:\n");

static int run_and_drop_generated_code(int round)
{
    char *code = memcpy(fenced(4096), count_down, (size_t)(count_down_end - count_down));
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    ((void (*)(int))code)(300000 + round);
    return mprotect(code, 4096, PROT_NONE) == 0;
}

SCENARIO(generated_code_goes_just_after_it_ran)
{
    repeat_beside_frees(run_and_drop_generated_code);
}

SCENARIO(a_plugin_keeps_its_own_operator_new)
{
    churn(1000);
    SHOW(call_plugin("plugin.so", "count_own_news"));
}

SCENARIO(a_plugin_exits_a_thread)
{
    churn(1000);
    SHOW(call_plugin("plugin.so", "exit_a_thread"));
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
