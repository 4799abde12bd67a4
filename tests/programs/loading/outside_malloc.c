/* Memory that comes by other ways than malloc and mmap. */
#include <stdlib.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

static __attribute__((noinline)) void count(volatile long *counters)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4;)
        for (long i = 0; i < 1000000; i++)
            counters[i * 7919 % (1 << 20)]++;
}

int main(void)
{
    int id = shmget(IPC_PRIVATE, 8 << 20, 0600);
    long *shared = shmat(id, NULL, 0); /* @shared */
    shmctl(id, IPC_RMID, NULL);
    count(shared);
    shmdt(shared);

    long *arena = sbrk(9 << 20); /* @arena */
    count(arena);
    sbrk(-(1 << 20));
    void *note = malloc(777);
    *(void *volatile *)arena = note;
    return 0;
}
