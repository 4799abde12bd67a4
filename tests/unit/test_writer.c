#include <math.h>
#include <pthread.h>

#include "import/output.h"
#include "report/read/recording.h"
#include "tests/unit/unit.h"
#include "util/each.h"

enum { THREADS = 4, SAMPLES_EACH = 300000, QUARTERS = 4 };

struct job {
    struct glh_writer *writer;
    uint32_t tid, lost;
};

static void *write_samples(void *argument)
{
    struct job *job = argument;
    g_autoptr(GRand) random = g_rand_new_with_seed(job->tid);
    for (uint64_t i = 0; i < SAMPLES_EACH; i++) {
        struct glh_sample sample = {.tid = job->tid,
                                    .time_ns = i,
                                    .period = 1,
                                    .address = i * job->tid,
                                    .source = GLH_SOURCE_TIMER};
        job->lost += !glh_write_sample(job->writer, &sample, g_rand_int(random));
    }
    return NULL;
}

static void threads_fill_a_file_many_times_over_and_it_stays_even(void **state)
{
    (void)state;
    g_autoptr(glh_output) output = glh_output_new(1 << 20);
    struct job jobs[THREADS];
    pthread_t threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){&output->writer, i + 1};
        pthread_create(&threads[i], NULL, write_samples, &jobs[i]);
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_in_range(jobs[i].lost, 0, SAMPLES_EACH / 1000);
    }

    uint32_t thinning = output->writer.header->thinning[GLH_SERIES_SAMPLES];
    assert_in_range(thinning, 7, 9);
    g_autoptr(GBytes) bytes = glh_output_finish(output);
    g_autoptr(glh_recording) recording = glh_recording_parse("written", bytes, NULL);
    double kept[THREADS][QUARTERS] = {{0}};
    GLH_EACH (struct glh_sample, sample, recording->samples) {
        assert_int_equal(sample->address, sample->time_ns * sample->tid);
        kept[sample->tid - 1][sample->time_ns * QUARTERS / SAMPLES_EACH]++;
    }
    double expected = (double)SAMPLES_EACH / QUARTERS / (1 << thinning);
    for (size_t thread = 0; thread < THREADS; thread++)
        for (size_t quarter = 0; quarter < QUARTERS; quarter++)
            assert_true(fabs(kept[thread][quarter] - expected) < 5 * sqrt(expected));
}

static void lasting_records_leave_room_for_samples(void **state)
{
    (void)state;
    g_autoptr(glh_output) output = glh_output_new(1 << 20);
    struct glh_owner_counters counters = {.owner = 1};
    size_t count = 0;
    while (glh_write(&output->writer, GLH_CHUNK_COUNTERS, &counters))
        count++;
    assert_in_range(count * sizeof counters, 700000, 3 << 18);
    struct job job = {&output->writer, 1};
    write_samples(&job);
    assert_int_equal(job.lost, 0);
}

static void files_that_share_a_budget_are_thinned_to_fit_it(void **state)
{
    (void)state;
    enum { LEAST = 512 << 10, LIMIT = 3 << 20 };
    uint64_t used = 2 * LEAST, written = 0;
    for (int i = 0; i < 2; i++) {
        g_autoptr(glh_output) output = glh_output_new(64 << 20);
        output->writer.run = (struct glh_run_budget){&used, LIMIT, LEAST};
        struct job job = {&output->writer, 1};
        write_samples(&job);
        assert_int_equal(job.lost, 0);
        written += output->writer.header->used_bytes;
    }
    assert_int_equal(written, LIMIT);
    assert_int_equal(used, LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_fill_a_file_many_times_over_and_it_stays_even),
        cmocka_unit_test(lasting_records_leave_room_for_samples),
        cmocka_unit_test(files_that_share_a_budget_are_thinned_to_fit_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
