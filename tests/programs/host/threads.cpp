#include "scenario.h"

#include <atomic>
#include <string>
#include <sys/single_threaded.h>

static int lines_of(const char *path)
{
    int lines = 0;
    FILE *file = fopen(path, "r");
    for (int letter; file && (letter = getc(file)) != EOF;)
        lines += letter == '\n';
    return lines;
}

SCENARIO(there_is_no_other_thread_or_child)
{
    churn(1000);
    SHOW(__libc_single_threaded);
    SHOW(unshare(CLONE_THREAD));
    SHOW(waitpid(-1, nullptr, WNOHANG | __WALL) * errno);
}

SCENARIO(nothing_piles_up)
{
    int mappings = lines_of("/proc/self/maps");
    for (int round = 0; round < 1000; round++)
        in_thread(churn_thread, round % 100 ? 0 : 100);
    SHOW(lines_of("/proc/self/maps") - mappings < 100);
    SHOW(lines_of("/proc/self/timers") < 100);
}

static void *outlive_main(void *unused)
{
    churn(1000);
    SHOW(unused);
    return unused;
}

SCENARIO(main_leaves_first)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, outlive_main, nullptr);
    pthread_exit(nullptr);
}

static void *ask_for_attributes(void *)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    churn(1000);
    return (void *)bytes;
}

SCENARIO(the_first_allocation_is_under_a_lock)
{
    SHOW(in_thread(ask_for_attributes, 0));
}

static std::atomic<int> destroyed, arrived;

struct Noisy {
    std::string text = std::string(100, 'x');
    ~Noisy()
    {
        churn(100);
        destroyed++;
    }
};

static void *be_cancelled(void *)
{
    thread_local Noisy for_the_thread;
    Noisy for_the_frame;
    USE(&for_the_thread);
    pthread_cancel(pthread_self());
    churn(200);
    arrived++;
    pthread_testcancel();
    return nullptr;
}

SCENARIO(cancellation_acts_where_it_should)
{
    for (int round = 0; round < 4; round++)
        SHOW(in_thread(be_cancelled, 0));
    SHOW(arrived);
    SHOW(destroyed);
}

static void give_up()
{
    churn(300);
    std::set_new_handler(nullptr);
}

SCENARIO(new_calls_its_handler_and_throws)
{
    static volatile size_t too_much = SIZE_MAX / 8;
    for (int round = 0; round < 3; round++) {
        std::set_new_handler(give_up);
        try {
            std::string text;
            text.reserve(too_much);
            USE(text.data());
        } catch (const std::bad_alloc &) {
            SHOW(round);
        }
    }
}
