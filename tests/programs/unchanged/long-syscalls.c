// Makes large reads and pipe writes that spend milliseconds in the kernel and come back complete.
// A sampler that fires in kernel mode cuts them short, even with SA_RESTART.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum { SIZE = 8 << 20 };
static char data[SIZE];
static int channel[2];

static void *drain(void *arg)
{
    static char sink[65536];
    while (read(channel[0], sink, sizeof sink) > 0) {
    }
    return arg;
}

int main(void)
{
    int zero = open("/dev/zero", O_RDONLY), reads = 0, randoms = 0, writes = 0;
    pthread_t reader;
    pipe(channel);
    pthread_create(&reader, NULL, drain, NULL);
    for (int i = 0; i < 15; i++) {
        for (volatile int j = 0; j < 30000000; j++) {
        }
        reads += read(zero, data, SIZE) != SIZE;
        randoms += getrandom(data, SIZE / 8, 0) != SIZE / 8;
        writes += write(channel[1], data, SIZE) != SIZE;
    }
    close(channel[1]);
    pthread_join(reader, NULL);
    printf("cut short: %d reads, %d getrandom calls, %d writes\n", reads, randoms, writes);
    return 0;
}
