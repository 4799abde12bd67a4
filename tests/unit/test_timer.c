#include <glib.h>

#include "sampler/timer.h"
#include "tests/unit/unit.h"

enum { MILLISECOND = 1000000 };

static const struct glh_timer timer = {.interval_ns = 2 * MILLISECOND, .id = 7};

static uint64_t elapsed_ns(int id, int overruns, uint64_t *missed)
{
    siginfo_t info = {.si_code = SI_TIMER};
    info.si_timerid = id;
    info.si_overrun = overruns;
    return glh_timer_elapsed_ns(&timer, &info, missed);
}

static void overruns_add_weight(G_GNUC_UNUSED void **state)
{
    uint64_t missed = 0;
    assert_int_equal(elapsed_ns(7, 0, &missed), 2 * MILLISECOND);
    assert_int_equal(elapsed_ns(7, 4, &missed), 10 * MILLISECOND);
    assert_int_equal(missed, 0);
}

static void long_delay_is_lost_and_not_blamed(G_GNUC_UNUSED void **state)
{
    uint64_t missed = 0, blamed_ns = elapsed_ns(7, 999, &missed);
    assert_in_range(blamed_ns, 2 * MILLISECOND, 60 * MILLISECOND);
    assert_int_equal(blamed_ns + missed * timer.interval_ns, 2000 * MILLISECOND);
}

static void signal_of_an_earlier_timer_is_ignored(G_GNUC_UNUSED void **state)
{
    assert_int_equal(elapsed_ns(6, 0, &(uint64_t){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overruns_add_weight),
        cmocka_unit_test(long_delay_is_lost_and_not_blamed),
        cmocka_unit_test(signal_of_an_earlier_timer_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
