#include "cli/launch/latencies.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/each.h"
#include "util/error.h"

enum {
    TRIES = 7,
    RANDOM_LINES = 2048,
    LEAST_SWEPT_LINES = 16384,
    REPEATED_PASSES = 8, /* where one would be too quick for the clock */
    WARMING_PASSES = 3,
    WARMING_ROUNDS = 12,
    STRIDE_LINES = 5,
    DRAM_PARTS = 4,
    ALIASING_BYTES = 4096,
    SHORTEST_LIFE_NS = 500000,
    LONGEST_LIFE_NS = 16000000,
    WALKED_PAGES = 16384, /* more than any TLB holds */
    FAULTED_PAGES = 512,
    LARGEST_BYTES = 256 << 20,
};

/* Memory that holds only zeros, so that a load can be made to wait for the one before. */
struct bench {
    volatile char *memory;
    uint64_t bytes, line_bytes;
    double ns_per_tick;
    GRand *random;
    uint64_t passes;
};

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Less the time that reading the clock takes. */
static double ns_since(double start)
{
    double end = now_ns(), reading = now_ns() - end;
    return MAX(end - start - reading, (end - start) / 2);
}

static int compare_times(const void *left, const void *right)
{
    return GLH_ORDER(*(const double *)left, *(const double *)right);
}

/* Other work only ever adds time, so a low try is nearer the truth than the middle one. */
static double typical(double tries[TRIES])
{
    qsort(tries, TRIES, sizeof *tries, compare_times);
    return tries[TRIES / 3];
}

/* A multiplication takes three cycles on every recent core. */
static double ns_per_cycle(void)
{
    enum { STEPS = 200000 };
    double tries[TRIES];
    for (int i = 0; i < TRIES; i++) {
        uint64_t product = 3;
        double start = now_ns();
        for (int step = 0; step < STEPS; step++) {
            product *= product;
            __asm__ volatile("" : "+r"(product));
        }
        tries[i] = ns_since(start) / STEPS / 3;
    }
    return typical(tries);
}

/* Uses `count` lines that lie `step` bytes apart. */
static void sweep(volatile char *at, uint64_t step, uint64_t count, enum glh_line_use use)
{
    if (use == GLH_CHASES)
        for (; count; count--)
            at += step + *(volatile size_t *)at;
    else if (use == GLH_READS)
#pragma GCC unroll 4
        for (; count; count--, at += step)
            (void)*at;
    else
#pragma GCC unroll 4
        for (; count; count--, at += step)
            *at = 0;
}

/* Brings a working set as near as the caches can have it. */
static void warm(const struct bench *bench, uint64_t bytes)
{
    for (int pass = 0; pass < WARMING_PASSES && bytes < bench->bytes; pass++)
        sweep(bench->memory, bench->line_bytes, bytes / bench->line_bytes, GLH_READS);
}

/* The ticks for each line. Each pass starts a line further on, so that all of them are used. */
static uint64_t time_sweeps(struct bench *bench, uint64_t bytes, uint64_t step_lines,
                            enum glh_line_use use)
{
    /* A pass over DRAM takes the next part of it, which no prefetch of the last pass has reached.
     */
    uint64_t parts = bytes < bench->bytes ? 1 : DRAM_PARTS;
    uint64_t step = step_lines * bench->line_bytes, count = MAX(bytes / parts / step, 1);
    uint64_t passes = LEAST_SWEPT_LINES / count + 1;
    double tries[TRIES];
    for (int i = 0; i < TRIES; i++) {
        warm(bench, bytes);
        double start = now_ns();
        for (uint64_t pass = 0; pass < passes; pass++, bench->passes++)
            sweep(bench->memory + bench->passes % parts * count * step +
                      bench->passes % step_lines * bench->line_bytes,
                  step, count, use);
        tries[i] = ns_since(start) / bench->ns_per_tick / (double)(passes * count);
    }
    return (uint64_t)typical(tries);
}

/* The ticks for each of a few random lines. */
static double use_at_random(struct bench *bench, uint64_t bytes, enum glh_line_use use, int passes)
{
    uint32_t offsets[RANDOM_LINES];
    uint64_t lines = bytes / bench->line_bytes;
    for (size_t i = 0; i < RANDOM_LINES; i++)
        offsets[i] = (uint32_t)(g_rand_int(bench->random) % lines * bench->line_bytes);
    volatile char *memory = bench->memory;
    double start = now_ns();
    if (use == GLH_CHASES)
        for (size_t i = 0, zero = 0; i < (size_t)passes * RANDOM_LINES; i++) {
            const volatile size_t *line = (volatile void *)(memory + offsets[i % RANDOM_LINES]);
            __asm__("" : "+r"(line)); /* keeps this sum out of the chain */
            zero = line[zero];
        }
    else if (use == GLH_READS)
#pragma GCC unroll 4
        for (size_t i = 0; i < (size_t)passes * RANDOM_LINES; i++)
            (void)memory[offsets[i % RANDOM_LINES]];
    else
#pragma GCC unroll 4
        for (size_t i = 0; i < (size_t)passes * RANDOM_LINES; i++)
            memory[offsets[i % RANDOM_LINES]] = 0;
    return ns_since(start) / bench->ns_per_tick / RANDOM_LINES / passes;
}

static uint64_t time_random(struct bench *bench, uint64_t bytes, enum glh_line_use use, int passes)
{
    double tries[TRIES];
    for (int i = 0; i < TRIES; i++) {
        warm(bench, bytes);
        /* Too large to warm, but for its page table. */
        for (int round = 0; bytes >= bench->bytes && round < WARMING_ROUNDS; round++)
            use_at_random(bench, bytes, GLH_READS, 1);
        tries[i] = use_at_random(bench, bytes, use, passes);
    }
    return (uint64_t)typical(tries);
}

/* `bytes` is `parts` times the level before, which so serves one in `parts` of random accesses. */
static void measure_level(struct bench *bench, struct glh_latencies *machine, size_t level,
                          uint64_t bytes, uint64_t parts)
{
    const uint64_t steps[] = {1, STRIDE_LINES, ALIASING_BYTES / bench->line_bytes};
    for (enum glh_line_use use = 0; use < GLH_LINE_USES; use++) {
        for (enum glh_line_order order = 0; order < GLH_LINE_ORDERS; order++) {
            uint64_t *ticks = &machine->lines[use][order][level];
            uint64_t before = level ? ticks[-1] : use == GLH_CHASES ? machine->hit : 0;
            bool is_random = order == GLH_RANDOM_LINES;
            *ticks = is_random ? time_random(bench, bytes, use, level ? 1 : REPEATED_PASSES)
                               : time_sweeps(bench, bytes, steps[order], use);
            *ticks = MAX(*ticks, before);
            if (is_random && level)
                *ticks = (*ticks * parts - before) / (parts - 1);
        }
    }
}

/* L3 is shared, in a cloud with strangers. Finds how long they leave an unused line in it. */
static uint64_t l3_life(struct bench *bench, const struct glh_latencies *machine, uint64_t bytes)
{
    uint64_t l3 = glh_latency_of(machine, GLH_SIM_L3);
    uint64_t bound = l3 + (glh_latency_of(machine, GLH_SIM_DRAM) - l3) / 3;
    for (uint64_t ns = SHORTEST_LIFE_NS; ns <= LONGEST_LIFE_NS; ns *= 2) {
        double tries[TRIES];
        for (int i = 0; i < TRIES; i++) {
            warm(bench, bytes);
            for (double start = now_ns(); now_ns() - start < (double)ns;)
                continue;
            tries[i] = use_at_random(bench, bytes, GLH_CHASES, 1);
        }
        if (typical(tries) > (double)bound)
            return (uint64_t)((double)ns * 3 / 4 / bench->ns_per_tick);
    }
    return 0;
}

/* Finds how much of it they leave to a stream. */
static uint64_t l3_kib(struct bench *bench, const struct glh_latencies *machine, uint64_t least,
                       uint64_t whole)
{
    const uint64_t *gaps = machine->lines[GLH_READS][GLH_STREAMED];
    for (uint64_t bytes = least; bytes < MIN(whole, bench->bytes); bytes += bytes / 2)
        if (time_sweeps(bench, bytes, 1, GLH_READS) > (gaps[1] + gaps[2]) / 2)
            return bytes * 5 / 6 >> 10; /* between this size and the last */
    return 0;
}

static char *map_pages(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        glh_say("there is no room for the %zu MiB that measuring this machine takes", bytes >> 20);
        exit(2);
    }
    return memory;
}

/* Pages that were never written are all one page of zeros, so only their translations miss. */
static void measure_walks(struct bench *bench, struct glh_latencies *machine, size_t page_bytes)
{
    char *pages = map_pages(WALKED_PAGES * page_bytes);
    madvise(pages, WALKED_PAGES * page_bytes, MADV_NOHUGEPAGE);
    bench->memory = pages;
    bench->bytes = WALKED_PAGES * page_bytes;
    sweep(pages, page_bytes, WALKED_PAGES, GLH_READS);
    machine->walk_gap = time_random(bench, bench->bytes, GLH_READS, 1);
    uint64_t missed = time_random(bench, bench->bytes, GLH_CHASES, 1);
    machine->walk = missed - MIN(missed, glh_latency_of(machine, GLH_SIM_L2));
    munmap(pages, WALKED_PAGES * page_bytes);
}

static uint64_t measure_fault(const struct bench *bench, size_t page_bytes)
{
    double tries[TRIES];
    for (int i = 0; i < TRIES; i++) {
        double start = now_ns();
        volatile char *pages = map_pages(FAULTED_PAGES * page_bytes);
        for (size_t page = 0; page < FAULTED_PAGES; page++)
            pages[page * page_bytes] = 1;
        munmap((void *)pages, FAULTED_PAGES * page_bytes);
        tries[i] = ns_since(start) / bench->ns_per_tick / FAULTED_PAGES;
    }
    return (uint64_t)typical(tries);
}

static struct glh_latencies measure(const struct glh_geometry *geometry)
{
    const struct glh_shape *caches = geometry->caches;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t l1 = caches[GLH_CACHE_L1].bytes, l2 = caches[GLH_CACHE_L2].bytes;
    uint64_t all = CLAMP(3 * caches[GLH_CACHE_L3].bytes, LARGEST_BYTES / 4, LARGEST_BYTES);
    char *memory = map_pages(all);
    for (uint64_t at = 0; at < all; at += page_bytes)
        ((volatile char *)memory)[at] = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct bench *bench = &(struct bench){memory, all, caches[GLH_CACHE_L1].line_bytes,
                                          ns_per_cycle() / GLH_TICKS_PER_CYCLE, random};
    struct glh_latencies machine = {
        .mhz = (uint64_t)(1000 / bench->ns_per_tick / GLH_TICKS_PER_CYCLE)};
    uint64_t in_l3 = MIN(3 * l2, all / 2);
    machine.hit = time_random(bench, l1 / 4, GLH_CHASES, REPEATED_PASSES);
    measure_level(bench, &machine, 0, MIN(8 * l1, l2 / 2), 8);
    measure_level(bench, &machine, 1, in_l3, 3);
    measure_level(bench, &machine, 2, all, 16);
    machine.l3_life = l3_life(bench, &machine, in_l3);
    machine.l3_kib = l3_kib(bench, &machine, 2 * in_l3, caches[GLH_CACHE_L3].bytes);
    munmap(memory, all);
    measure_walks(bench, &machine, page_bytes);
    /* Each load from DRAM was of another page. */
    uint64_t *chased = machine.lines[GLH_CHASES][GLH_RANDOM_LINES];
    chased[2] = MAX(chased[2] - MIN(chased[2], machine.walk), chased[1]);
    machine.fault = measure_fault(bench, page_bytes);
    return machine;
}

/* A home folder may serve many machines, so each kind has its own group in the file. */
static char *machine_name(const struct glh_geometry *caches)
{
    g_autofree char *info = NULL;
    g_file_get_contents("/proc/cpuinfo", &info, NULL, NULL);
    const char *model = info ? strstr(info, "model name") : NULL;
    model = model && strchr(model, ':') ? strchr(model, ':') + 1 : "";
    char shapes[GLH_GEOMETRY_TEXT_BYTES];
    glh_text_add_geometry(&(struct glh_text){shapes, sizeof shapes}, caches);
    char *name = g_strdup_printf("%.*s %s", (int)strcspn(model, "\n"), model, shapes);
    return g_strstrip(g_strdelimit(name, "[]", ' '));
}

union glh_latency_list glh_machine_latencies(const struct glh_geometry *caches)
{
    static const char *const names[] = GLH_LATENCY_NAMES;
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "glheap", NULL);
    g_autofree char *path = g_build_filename(folder, "latencies", NULL);
    g_autofree char *group = machine_name(caches);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
    union glh_latency_list list;
    g_autoptr(GError) missing = NULL;
    for (size_t i = 0; i < GLH_LATENCY_COUNT && !missing; i++) {
        uint64_t value = g_key_file_get_uint64(file, group, names[i], &missing);
        list.values[i] = MIN(value, INT32_MAX);
    }
    /* What was measured on a busy machine stands only until it is much quieter. */
    double load = 0;
    getloadavg(&load, 1);
    if (!missing && list.named.mhz &&
        g_key_file_get_double(file, group, "load", NULL) <= 2 * load + 1)
        return list;
    list.named = measure(caches);
    g_key_file_set_double(file, group, "load", load);
    for (size_t i = 0; i < GLH_LATENCY_COUNT; i++)
        g_key_file_set_uint64(file, group, names[i], list.values[i]);
    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(file, path, NULL);
    return list;
}
