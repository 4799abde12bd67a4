/* A plugin that frees its host's blocks, and has a malloc'd block from its constructor on. */
#include <pthread.h>
#include <stdlib.h>

static void *volatile kept;

static __attribute__((constructor)) void begin(void)
{
    kept = malloc(4321);
}

static void *consume_in_thread(void *message)
{
    free(message);
    return NULL;
}

void consume(void *message)
{
    pthread_t thread;
    pthread_create(&thread, NULL, consume_in_thread, message);
    pthread_join(thread, NULL);
}
