/* Loses nothing, but has libc keep blocks of its own. */
#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char *volatile freed_at_exit;

static void release(void)
{
    free(freed_at_exit);
}

static void *work(void *argument)
{
    printf("%s\n", strerror(1234));
    return argument;
}

int main(void)
{
    freed_at_exit = strdup("text");
    atexit(release);
    setlocale(LC_ALL, "C.UTF-8");
    setenv("ADDED", "value", 1);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    FILE *left_open = fopen("/dev/null", "w");
    fprintf(left_open, "%p %p %p\n", (void *)localtime(&(time_t){0}), (void *)getpwuid(0),
            dlopen("libm.so.6", RTLD_NOW));
    return dlopen("absent.so", RTLD_NOW) != NULL;
}
