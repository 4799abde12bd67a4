/* What loader.c, a C program, loads. */
#include <cstdlib>
#include <pthread.h>
#include <stdexcept>

#include "workload.h"

static int news, destructions;

NOINLINE void *operator new[](size_t bytes)
{
    news++;
    return malloc(bytes);
}

NOINLINE void operator delete[](void *block) noexcept
{
    free(block);
}

extern "C" int count_own_news()
{
    char *block = new char[100];
    USE(block);
    delete[] block;
    return news;
}

extern "C" int throw_and_catch()
{
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &error) {
        return *error.what();
    }
}

static void *leave(void *)
{
    struct Counted {
        ~Counted()
        {
            destructions += throw_and_catch();
        }
    } counted;
    pthread_exit(&counted);
}

extern "C" int exit_a_thread()
{
    pthread_t thread;
    pthread_create(&thread, nullptr, leave, nullptr);
    pthread_join(thread, nullptr);
    return destructions;
}
