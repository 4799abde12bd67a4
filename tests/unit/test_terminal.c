#include <stdlib.h>
#include <string.h>

#include "report/views/common/terminal.h"
#include "tests/unit/figures.h"
#include "tests/unit/unit.h"

struct screen {
    struct glh_terminal terminal;
    char *text;
    size_t length;
};

static void open_screen(struct screen *screen, int width)
{
    screen->terminal = (struct glh_terminal){
        .stream = open_memstream(&screen->text, &screen->length), .width = width, .unicode = true};
}

static char *close_screen(struct screen *screen)
{
    fclose(screen->terminal.stream);
    return screen->text;
}

static char *table_of(int width, const char *name)
{
    struct screen screen;
    open_screen(&screen, width);
    g_autoptr(glh_grid) grid = glh_grid_new(&screen.terminal, 0);
    glh_grid_column(grid, "Cost", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Empty", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Name", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Spare", GLH_COLUMN_WORD, 3);
    glh_grid_cell(grid, "7");
    glh_grid_skip(grid, 1);
    glh_grid_cell(grid, "%s", name);
    glh_grid_cell(grid, "0123456789abcd");
    glh_grid_note(grid, 2, GLH_DIM, "of %s", name);
    glh_grid_print(grid);
    return close_screen(&screen);
}

static void a_table_aligns_and_leaves_out_empty_columns(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = table_of(80, "prices");
    assert_string_equal(text, "Cost  Name    Spare\n"
                              "   7  prices  0123456789abcd\n"
                              "      of prices\n");
}

static void
a_narrow_table_drops_spare_columns_and_keeps_both_ends_of_a_name(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = table_of(40, "simulation::detail::Domain::nodes::coordinates::m_x");
    assert_non_null(strstr(text, "   7  simulation::de…s::coordinates::m_x\n"));
    assert_null(strstr(text, "Spare"));
}

static void any_name_fits_and_cannot_command_the_terminal(void **state G_GNUC_UNUSED)
{
    static const char *const parts[] = {"a", " ", "漢", "é", "e\xCC\x81", "\033[2J", "\n", "\xFF"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) name = g_string_new("x");
        for (int left = g_rand_int_range(random, 0, 120); left; left--)
            g_string_append(name, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        int width = g_rand_int_range(random, 40, 120);
        g_autofree char *text = table_of(width, name->str);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_null(strchr(text, '\033'));
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++)
            assert_in_range(glh_text_width(*line), 0, width);
    }
}

static void a_paragraph_hangs_from_its_lead(void **state G_GNUC_UNUSED)
{
    struct screen screen;
    open_screen(&screen, 20);
    glh_paragraph(&screen.terminal, GLH_BOLD, "1. ", "one two three four five six");
    g_autofree char *text = close_screen(&screen);
    assert_string_equal(text, "1. one two three\n   four five six\n");
}

static void figures_have_three_digits(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        assert_string_equal(figures[i].write(figures[i].value).text, figures[i].text);
    assert_string_equal(glh_exact(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(glh_exact(1000002).text, "1,000,002");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_aligns_and_leaves_out_empty_columns),
        cmocka_unit_test(a_narrow_table_drops_spare_columns_and_keeps_both_ends_of_a_name),
        cmocka_unit_test(any_name_fits_and_cannot_command_the_terminal),
        cmocka_unit_test(a_paragraph_hangs_from_its_lead),
        cmocka_unit_test(figures_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
