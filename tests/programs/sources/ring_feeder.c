/* Under fake_kernel the sampler's ring is a plain file. This program plays the hardware: it writes
 * records there as the kernel does, at the addresses of its own data, and waits for the tick. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

/* Values of perf_mem_data_src from real processors, or from the kernel's tables for them. */
#define LOAD_L1 0x10268100142
#define LOAD_LFB 0x11868100242
#define LOAD_L2 0x10468100442
#define LOAD_L3_HITM 0x10668800842
#define LOAD_DRAM_TLB_MISS 0x11a50201042
#define LOAD_REMOTE 0x13a68100042
#define STORE_L1 0x229080144
#define NO_MEMORY_OPERATION 0x1e05080021

enum { PAGE = 4096, REGISTERS = 18 };

static int has_callchain; /* as IBS is asked for */

static struct perf_event_mmap_page *ring;
static size_t ring_bytes;
static long counters[512];

static void find_ring(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *end;
    while (fgets(line, sizeof line, maps)) {
        if (strstr(line, "memfd:ring")) {
            ring = (void *)strtoul(line, &end, 16);
            ring_bytes = strtoul(end + 1, NULL, 16) - (size_t)ring - PAGE;
        }
    }
    fclose(maps);
}

static void put(uint32_t type, uint16_t misc, const uint64_t *words, size_t count)
{
    struct perf_event_header header = {type, misc, (uint16_t)(8 + count * 8)};
    if (ring->data_head + header.size - ring->data_tail > ring_bytes)
        exit(3); /* the reader has not made room */
    char *data = (char *)ring + PAGE;
    memcpy(data + ring->data_head % ring_bytes, &header, 8);
    for (size_t i = 0; i < count; i++)
        memcpy(data + (ring->data_head + 8 + i * 8) % ring_bytes, &words[i], 8);
    __atomic_store_n(&ring->data_head, ring->data_head + header.size, __ATOMIC_RELEASE);
}

static void wait_until_read(void)
{
    while (__atomic_load_n(&ring->data_tail, __ATOMIC_ACQUIRE) != ring->data_head)
        continue;
}

static NOINLINE void sample(int count, uint16_t mode, const void *address, uint64_t source,
                            uint64_t latency, uint64_t period)
{
    uint64_t task = (uint64_t)gettid() << 32 | (uint64_t)getpid();
    uint64_t instruction = (uint64_t)__builtin_return_address(0) - 1;
    uint64_t words[40] = {instruction, task, 0, (uint64_t)address, 0, period};
    size_t length = 6 + has_callchain;
    words[length] = PERF_SAMPLE_REGS_ABI_64;
    length += 1 + REGISTERS + 1; /* all 0, and so is the size of the stack's copy */
    words[length++] = latency;
    words[length++] = source;
    for (int i = 0; i < count; i++) {
        if (ring->data_head - ring->data_tail > ring_bytes / 2)
            wait_until_read();
        put(PERF_RECORD_SAMPLE, mode, words, length);
    }
}

int main(int argc, char **argv)
{
    enum { USER = PERF_RECORD_MISC_USER };
    has_callchain = argc > 1 && strcmp(argv[1], "ibs") == 0;
    find_ring();
    if (!ring)
        return 4;
    char *near = malloc(4096);   /* @near */
    char *far = malloc(1 << 24); /* @far */
    char *freed = malloc(200);   /* @freed */
    sample(300, USER, near + 8, LOAD_L1, 5, 1000);
    sample(50, USER, near + 4095, LOAD_L2, 14, 1000);
    put(PERF_RECORD_LOST, 0, (uint64_t[]){1, 17}, 2);
    sample(190, USER, far + 12345678, LOAD_DRAM_TLB_MISS, 300, 100);
    put(PERF_RECORD_THROTTLE, 0, (uint64_t[]){1, 1, 1}, 3);
    put(PERF_RECORD_UNTHROTTLE, 0, (uint64_t[]){2, 1, 1}, 3);
    sample(10, USER, far, LOAD_REMOTE, 600, 100);
    put(PERF_RECORD_LOST_SAMPLES, 0, (uint64_t[]){4}, 1);
    sample(40, USER, &counters[100], LOAD_L3_HITM, 100, 250);
    sample(25, USER, &counters[100], STORE_L1, 0, 1000);
    sample(20, USER, freed, LOAD_LFB, 50, 250);
    free(freed);
    char *successor = malloc(200); /* @successor */
    sample(30, USER, successor, LOAD_L1, 5, 1000);
    sample(6, USER, (void *)0xfffffe4847c2af90, LOAD_L1, 5, 1000);
    sample(9, USER, NULL, NO_MEMORY_OPERATION, 0, 1000);
    sample(3, PERF_RECORD_MISC_KERNEL, (void *)0xffff8ce8a3ac7870, LOAD_L2, 14, 1000);
    return ring->data_head > 2 * ring_bytes ? 0 : 5;
}
