/* A program here holds scenarios that must print the same with and without the library. Its
 * argument names the one to run. */
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

struct scenario {
    const char *name;
    void (*run)(void);
};

extern const struct scenario __start_scenarios[], __stop_scenarios[];

#define SCENARIO(name)                                                                             \
    static void name(void);                                                                        \
    __attribute__((used, section("scenarios"))) static const struct scenario entry_##name = {      \
        #name, name};                                                                              \
    static void name(void)

/* Prints an expression and its value. */
#define SHOW(value) dprintf(STDOUT_FILENO, "%s = %ld\n", #value, (long)(value))

/* Allocates and computes, with no system call. 20 rounds take about a millisecond. */
static inline void churn(int rounds)
{
    for (int round = 0; round < rounds * 50; round++) {
        void *block = malloc(24 + (size_t)round % 700);
        for (int spin = 0; spin < 2000; spin++)
            USE(block);
        free(block);
    }
}

static inline void *churn_thread(void *rounds)
{
    churn((int)(intptr_t)rounds);
    return rounds;
}

static inline void *in_thread(void *(*routine)(void *), intptr_t argument)
{
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, routine, (void *)argument) == 0)
        pthread_join(thread, &result);
    return result;
}

static inline int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/* Memory whose neighbours on both sides fault. */
static inline char *fenced(size_t bytes)
{
    char *area = (char *)mmap(NULL, bytes + 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area + 4096, bytes, PROT_READ | PROT_WRITE);
    return area + 4096;
}

static inline void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    action.sa_flags = flags;
    sigaction(number, &action, NULL);
}

static char **arguments;

int main(int count, char **words) // NOLINT(misc-definitions-in-headers): each program's only main
{
    arguments = words;
    for (const struct scenario *each = __start_scenarios; count > 1 && each < __stop_scenarios;
         each++)
        if (strcmp(each->name, words[1]) == 0) {
            each->run();
            return 0;
        }
    return 99;
}
