/* Work in known amounts, for choosing what is counted. The argument picks the requests. */
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

volatile int before[1000], inside[1000], after[1000];
static jmp_buf way_out;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) void fill(volatile int *values, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (int i = 0; i < 1000; i++)
            values[i] = i;
}

__attribute__((noinline)) void solve(int depth, int escapes)
{
    if (depth)
        solve(depth - 1, escapes);
    fill(inside, 10);
    if (escapes)
        longjmp(way_out, 1);
}

__attribute__((noinline)) unsigned spin(unsigned state)
{
    for (int i = 0; i < 200000; i++) {
        state = state * 1103515245 + 12345; /* spins */
        if (state >> 30 & 1)
            __asm__ volatile("nop");
    }
    return state;
}

static void *work(void *unused)
{
    spin(1);
    pthread_mutex_lock(&gate);
    return unused;
}

static void run_named_thread(void)
{
    pthread_t thread;
    pthread_mutex_lock(&gate);
    pthread_create(&thread, NULL, work, NULL);
    pthread_setname_np(thread, "spinner");
    pthread_mutex_unlock(&gate);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    char mode[16] = "";
    strncat(mode, argc > 1 ? argv[1] : "", sizeof mode / 2);
    fill(before, 5);
    fill(inside, 1);
    if (*mode == 'z')
        CALLGRIND_ZERO_STATS;
    if (*mode == 'd')
        CALLGRIND_DUMP_STATS_AT("setup");
    if (*mode == 't')
        CALLGRIND_TOGGLE_COLLECT;
    if (*mode == 'i')
        CALLGRIND_START_INSTRUMENTATION;
    if (!setjmp(way_out))
        solve(2, *mode == 'j');
    if (*mode == 'd')
        CALLGRIND_DUMP_STATS;
    if (*mode == 't')
        CALLGRIND_TOGGLE_COLLECT;
    if (*mode == 'i')
        CALLGRIND_STOP_INSTRUMENTATION;
    fill(after, 7);
    if (*mode == 's')
        spin(1);
    if (*mode == 'n')
        run_named_thread();
    return write(1, "", 0) != 0;
}
