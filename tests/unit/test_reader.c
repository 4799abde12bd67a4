/* The reader against the writer: a recording cut at every length, and one that is being thinned. */
#include <math.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/output.h"
#include "report/analysis/profile/profile.h"
#include "report/read/repack.h"
#include "tests/unit/unit.h"

enum { SAMPLES = 40, PERIOD = 1000000 };

static void describe(struct glh_writer *writer)
{
    glh_write_metadata(writer, GLH_META_SOURCE, "timer", 0);
    glh_write(writer, GLH_CHUNK_OWNERS,
              &(struct glh_owner){1, 0, glh_write_string(writer, "table"), GLH_FROM_MALLOC});
    glh_write(writer, GLH_CHUNK_COUNTERS,
              &(struct glh_owner_counters){.owner = 1, .allocations = 1, .bytes = 64});
}

/* Each word is the same number, so that a torn sample shows. */
static struct glh_sample sample_number(uint32_t number)
{
    return (struct glh_sample){.tid = number,
                               .time_ns = number,
                               .period = PERIOD,
                               .address = number,
                               .owner = 1,
                               .latency = number,
                               .source = GLH_SOURCE_TIMER,
                               .target = GLH_TARGET_BLOCK,
                               .recovery = GLH_ADDRESS_EXACT};
}

static void assert_whole(const glh_recording *recording)
{
    GLH_EACH (const struct glh_sample, sample, recording->samples) {
        assert_int_equal(sample->address, sample->tid);
        assert_int_equal(sample->latency, sample->tid);
    }
}

static size_t samples_in(GBytes *whole, size_t length)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(whole, NULL), length);
    g_autoptr(glh_recording) recording = glh_recording_parse("cut", cut, &error);
    assert_int_equal(recording != NULL, length >= sizeof(struct glh_header));
    assert_int_equal(error != NULL, recording == NULL);
    if (!recording)
        return 0;
    assert_int_equal(recording->truncated, length < g_bytes_get_size(whole));
    assert_whole(recording);
    if (length % 8 == 0) {
        g_autoptr(glh_profile) profile = glh_profile_of(recording, NULL, NULL);
        assert_int_equal(profile->total.samples, recording->samples->len);
        assert_int_equal(glh_profile_is_damaged(profile), recording->truncated);
    }
    return recording->samples->len;
}

static void cut_at_every_length(GBytes *whole)
{
    size_t held = 0;
    for (size_t length = 0; length <= g_bytes_get_size(whole); length++) {
        size_t samples = samples_in(whole, length);
        assert_in_range(samples, held, held + 1);
        held = samples;
    }
    assert_int_equal(held, SAMPLES);
}

static void a_cut_loses_only_what_lies_beyond_it(void **state)
{
    (void)state;
    g_autoptr(glh_output) output = glh_output_new(1 << 20);
    describe(&output->writer);
    for (uint32_t i = 1; i <= SAMPLES; i++) {
        struct glh_sample sample = sample_number(i);
        glh_write_sample(&output->writer, &sample, 1);
    }
    g_autoptr(GBytes) unpacked = glh_output_finish(output);
    g_autoptr(glh_cursor) cursor = glh_cursor_over("whole", unpacked, NULL);
    g_autoptr(GBytes) packed = glh_repack(cursor, NULL, NULL);
    cut_at_every_length(unpacked);
    cut_at_every_length(packed);
}

enum { LIVE_BYTES = 1 << 20, LIVE_SAMPLES = 3000000 };

struct live {
    struct glh_writer writer;
    int written;
};

static void *keep_writing(void *data)
{
    struct live *live = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 1; i <= LIVE_SAMPLES; i++) {
        struct glh_sample sample = sample_number(i);
        glh_write_sample(&live->writer, &sample, g_rand_int(random));
        g_atomic_int_set(&live->written, i);
    }
    return NULL;
}

static void assert_unbiased(struct live *live, const char *path)
{
    double before = g_atomic_int_get(&live->written);
    g_autoptr(glh_recording) recording = glh_recording_open(path, NULL);
    double after = g_atomic_int_get(&live->written) + 1;
    assert_true(recording->being_written && !recording->truncated);
    assert_whole(recording);
    /* Thinning leaves over 4000 samples, so 15% is nine standard deviations. */
    double estimate =
        ldexp(recording->samples->len, (int)recording->header.thinning[GLH_SERIES_SAMPLES]);
    assert_true(estimate >= 0.85 * before && estimate <= 1.15 * after);
}

static void a_file_reads_true_while_it_is_thinned(void **state)
{
    (void)state;
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(ftruncate(descriptor, LIVE_BYTES) | flock(descriptor, LOCK_EX), 0);
    void *memory = mmap(NULL, LIVE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    g_autofree uint32_t *slot_states = g_malloc0(glh_writer_state_bytes(LIVE_BYTES));
    struct live live = {0};
    glh_writer_init(&live.writer, memory, LIVE_BYTES, slot_states, 1);
    describe(&live.writer);
    GThread *thread = g_thread_new("writer", keep_writing, &live);
    do
        assert_unbiased(&live, path);
    while (g_atomic_int_get(&live.written) < LIVE_SAMPLES);
    g_thread_join(thread);
    assert_unbiased(&live, path);
    munmap(memory, LIVE_BYTES);
    close(descriptor);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_loses_only_what_lies_beyond_it),
        cmocka_unit_test(a_file_reads_true_while_it_is_thinned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
