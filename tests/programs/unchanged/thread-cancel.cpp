// Cancels threads that keep allocating; they must stop only at their own cancellation point.
// Breaks hooks that call write or open (both cancellation points) and unwinders that shadow libgcc.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>
#include <string>

static std::atomic<bool> requested;
static std::atomic<int> reached, unwound;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

struct Guard {
    std::string text = std::string(200, 'g');
    ~Guard()
    {
        unwound += (text + text).size() == 400;
    }
};

static void *work(void *)
{
    Guard guard;
    while (!requested)
        sched_yield();
    churn(5000);
    reached++;
    pthread_testcancel();
    return nullptr;
}

int main()
{
    int cancelled = 0;
    for (int i = 0; i < 25; i++) {
        pthread_t thread;
        void *result;
        requested = false;
        pthread_create(&thread, nullptr, work, nullptr);
        pthread_cancel(thread);
        requested = true;
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED;
    }
    std::printf("%d cancelled, %d at the right place, %d unwound\n", cancelled, reached.load(),
                unwound.load());
}
