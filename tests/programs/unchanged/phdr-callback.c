// A dl_iterate_phdr callback allocates under a mutex that another allocating thread holds first.
// Deadlocks if malloc or the sampling handler takes the loader's lock in order to unwind.
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static sem_t updating, walking;

static void churn(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + i % 2000);
        for (volatile int j = 0; j < 1000; j++) {
        }
        free(block);
    }
}

static int note_module(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    sem_post(&walking);
    pthread_mutex_lock(&registry);
    char *name = strdup(info->dlpi_name);
    *(int *)found += strstr(name, "/libc.so") != NULL;
    churn(500);
    free(name);
    pthread_mutex_unlock(&registry);
    return 0;
}

static void *update_registry(void *arg)
{
    pthread_mutex_lock(&registry);
    sem_post(&updating);
    while (sem_wait(&walking) != 0) {
    }
    churn(4000);
    pthread_mutex_unlock(&registry);
    return arg;
}

int main(void)
{
    int found = 0;
    sem_init(&updating, 0, 0);
    for (int i = 0; i < 25; i++) {
        pthread_t updater;
        sem_init(&walking, 0, 0);
        pthread_create(&updater, NULL, update_registry, NULL);
        while (sem_wait(&updating) != 0) {
        }
        dl_iterate_phdr(note_module, &found);
        pthread_join(updater, NULL);
        sem_destroy(&walking);
    }
    printf("libc seen %d times\n", found);
    return 0;
}
