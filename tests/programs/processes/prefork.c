/* A pre-fork server whose workers count their requests in a shared table.
 * Usage: prefork anonymous|private|shm_open|memfd|shmat|file false|true|apart
 * With all but the first two, each worker maps the table again, at an address of its own. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

struct slot {
    long requests, errors;
};

enum { WORKERS = 3, TABLE_BYTES = 8 << 20, READ_WRITE = PROT_READ | PROT_WRITE };

static struct slot *scoreboard, *view;

static int open_table(const char *kind)
{
    char name[64];
    snprintf(name, sizeof name, "/glheap-test-%d", getpid());
    int file = strcmp(kind, "shm_open") == 0 ? shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600)
               : strcmp(kind, "memfd") == 0  ? memfd_create("table", 0)
               : strcmp(kind, "file") == 0   ? open("table", O_RDWR | O_CREAT, 0600)
                                             : -1;
    if (strcmp(kind, "shm_open") == 0)
        shm_unlink(name);
    return file >= 0 && ftruncate(file, TABLE_BYTES) == 0 ? file : -1;
}

NOINLINE static void serve(struct slot *own)
{
    SPEND (0.3)
        for (int i = 0; i < 50000; i++)
            __atomic_fetch_add(&own->requests, 1, __ATOMIC_RELAXED); /* @count */
    _exit(0);
}

/* The slots in use lie on the second page, and a file is mapped from that one on. */
NOINLINE static void work(int number, int file, int segment, int stride)
{
    USE(mmap(NULL, (size_t)(number + 1) << 24, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    int first = (int)sysconf(_SC_PAGESIZE) / (int)sizeof *view;
    if (file >= 0) {
        view = mmap(NULL, TABLE_BYTES / 2, READ_WRITE, MAP_SHARED, file, first * sizeof *view);
        serve(&view[number * stride]);
    }
    if (segment >= 0) {
        view = shmat(segment, NULL, 0);
        serve(&view[first + number * stride]);
    }
    serve(&scoreboard[first + number * stride]);
}

int main(int argc, char **argv)
{
    int file = argc == 3 ? open_table(argv[1]) : -1, segment = -1;
    int flags = strcmp(argv[1], "private") == 0 ? MAP_PRIVATE : MAP_SHARED;
    if (strcmp(argv[1], "shmat") == 0) {
        segment = shmget(IPC_PRIVATE, TABLE_BYTES, 0600);
        scoreboard = shmat(segment, NULL, 0);
        shmctl(segment, IPC_RMID, NULL);
    } else {
        scoreboard =
            mmap(NULL, TABLE_BYTES, READ_WRITE, flags | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    }
    int stride = strcmp(argv[2], "false") == 0 ? 1 : strcmp(argv[2], "true") == 0 ? 0 : 4;
    USE(nice(-10)); /* if it is allowed: on a busy machine the workers would seldom overlap */
    for (int number = 0; number < WORKERS; number++)
        if (fork() == 0)
            work(number, file, segment, stride);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
