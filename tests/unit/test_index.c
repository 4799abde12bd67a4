/* The growing hash table, alone and under threads. */
#include <glib.h>

#include "preload/core/index.h"
#include "tests/unit/unit.h"

enum { KEYS = 100000, THREADS = 4 };

/* Alike in their low bits, as a stack's and a tag's are. */
static uint64_t key_of(uint32_t id)
{
    return (uint64_t)id << 19 | 5;
}

static void one_thread_loses_nothing(void **state)
{
    (void)state;
    struct glh_index index = {0};
    for (uint32_t id = 1; id <= KEYS; id++) {
        assert_int_equal(glh_index_find(&index, key_of(id)), 0);
        assert_true(glh_index_has_room(&index));
        glh_index_put(&index, key_of(id), id);
    }
    glh_index_put(&index, key_of(7), 8);
    assert_int_equal(index.used, KEYS);
    for (uint32_t id = 1; id <= KEYS; id++)
        assert_int_equal(glh_index_find(&index, key_of(id)), id == 7 ? 8 : id);
}

static struct glh_index shared;

static void *fill(void *first)
{
    size_t faults = 0;
    for (uint32_t id = GPOINTER_TO_UINT(first); id <= KEYS; id += THREADS) {
        faults += !glh_index_has_room(&shared);
        glh_index_put(&shared, key_of(id), id);
        uint32_t found = glh_index_find(&shared, key_of(id / 2));
        faults += found && found != id / 2;
    }
    return GSIZE_TO_POINTER(faults);
}

static void threads_never_find_a_wrong_id(void **state)
{
    (void)state;
    GThread *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new(NULL, fill, GINT_TO_POINTER(i + 1));
    for (int i = 0; i < THREADS; i++)
        assert_null(g_thread_join(threads[i]));
    uint32_t kept = 0;
    for (uint32_t id = 1; id <= KEYS; id++)
        kept += glh_index_find(&shared, key_of(id)) == id;
    /* Each growth can lose what was put between 3/4 and 7/8 of the old size. */
    assert_in_range(kept, KEYS / 2, KEYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_thread_loses_nothing),
        cmocka_unit_test(threads_never_find_a_wrong_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
