#include <string.h>

#include "format/settings.h"
#include "tests/unit/unit.h"

static uint64_t parsed(enum glh_value_kind kind, const char *text)
{
    uint64_t value = 0;
    assert_true(glh_value_parse(kind, text, &value));
    return value;
}

static void values_are_read_as_people_type_them(void **state)
{
    (void)state;
    assert_int_equal(parsed(GLH_VALUE_SIZE, "4096"), 4096);
    assert_int_equal(parsed(GLH_VALUE_SIZE, "32k"), 32768);
    assert_int_equal(parsed(GLH_VALUE_SIZE, " 1.5 MiB\r"), 1572864);
    assert_int_equal(parsed(GLH_VALUE_TIME, ".25"), 250000000);
    assert_int_equal(parsed(GLH_VALUE_TIME, "500MS"), 500000000);
    assert_int_equal(parsed(GLH_VALUE_TIME, "1.5h"), 5400000000000);
    assert_int_equal(parsed(GLH_VALUE_SOURCE, "Timer"), GLH_SOURCE_TIMER);
    assert_int_equal(parsed(GLH_VALUE_SWITCH, "YES"), 1);
    assert_int_equal(parsed(GLH_VALUE_SWITCH, "off"), 0);
}

static void nonsense_is_refused(void **state)
{
    (void)state;
    const char *texts[] = {
        "", ".", "M", "-1", "1.5", "1,5M", "12x", "99999999999G", "18446744073709551616"};
    uint64_t value;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(glh_value_parse(GLH_VALUE_SIZE, texts[i], &value));
}

static void a_value_out_of_range_changes_nothing(void **state)
{
    (void)state;
    const struct glh_option *option = glh_options;
    while (strcmp(option->name, "max-size") != 0)
        option++;
    struct glh_settings settings = GLH_DEFAULT_SETTINGS;
    assert_false(glh_option_parse(option, "1023K", &settings));
    assert_int_equal(settings.max_size, 64 << 20);
    assert_true(glh_option_parse(option, "1M", &settings));
    assert_int_equal(settings.max_size, 1 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(nonsense_is_refused),
        cmocka_unit_test(a_value_out_of_range_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
