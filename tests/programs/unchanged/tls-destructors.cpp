// Threads allocate in thread_local destructors and in every round of key destructors.
// Breaks a profiler that frees its per-thread state first, or rebuilds it without end.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <string>
#include <thread>

static std::atomic<int> object_runs, key_runs;
static pthread_key_t keys[40]; // Past 32 keys, pthread_setspecific itself allocates.

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

struct Cache {
    std::string text = std::string(500, 'c');
    ~Cache()
    {
        churn(1000);
        object_runs += (text + text).size() == 1000;
    }
};

static void drop_key(void *value)
{
    long rounds_left = reinterpret_cast<long>(value) - 1;
    churn(1000);
    key_runs++;
    pthread_setspecific(keys[39], reinterpret_cast<void *>(rounds_left));
}

int main()
{
    for (pthread_key_t &key : keys)
        pthread_key_create(&key, drop_key);
    for (int i = 0; i < 30; i++)
        std::thread([] {
            thread_local Cache cache;
            cache.text[0] = 'd';
            pthread_setspecific(keys[39], reinterpret_cast<void *>(4L));
        }).join();
    std::printf("%d object destructors, %d key destructors\n", object_runs.load(), key_runs.load());
}
