/* The leak scan's results. */
#include "report/views/text/sections.h"

enum { IN_BRIEF = 3 };

static const struct {
    const char *head, *words;
    enum glh_style style;
} kinds[GLH_LEAK_KIND_COUNT] = {
    [GLH_LEAK_LOST] = {"Lost", "lost", GLH_BAD},
    [GLH_LEAK_INDIRECT] = {"Indirectly", "indirectly lost", GLH_BAD},
    [GLH_LEAK_POSSIBLE] = {"Possibly", "possibly lost", GLH_WARNING},
    [GLH_LEAK_REACHABLE] = {"Reachable", "still reachable", GLH_DIM},
};

static void add_total(glh_grid *grid, const char *words, enum glh_style style,
                      struct glh_leak_total total)
{
    style = total.blocks ? style : GLH_DIM;
    glh_grid_styled(grid, style, "%s", words);
    glh_grid_styled(grid, style, "%s", glh_exact(total.bytes).text);
    glh_grid_styled(grid, style, "%s", glh_exact(total.blocks).text);
}

static void print_totals(const struct glh_page *page, const struct glh_leak_total *totals,
                         struct glh_leak_total suppressed)
{
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 2);
    glh_grid_column(grid, "", GLH_COLUMN_WORD, 0);
    glh_grid_column(grid, "Bytes", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Blocks", GLH_COLUMN_NUMBER, 1);
    for (enum glh_leak_kind kind = 0; kind < GLH_LEAK_KIND_COUNT; kind++)
        add_total(grid, kinds[kind].words, kinds[kind].style, totals[kind]);
    if (suppressed.blocks)
        add_total(grid, "suppressed", GLH_DIM, suppressed);
    glh_grid_print(grid);
}

static int by_leaked_bytes(const void *left_pointer, const void *right_pointer)
{
    const struct glh_leak_total *left = (*(glh_object *const *)left_pointer)->leaks;
    const struct glh_leak_total *right = (*(glh_object *const *)right_pointer)->leaks;
    return GLH_ORDER(glh_leaked(right).bytes, glh_leaked(left).bytes)
               ?: GLH_ORDER(glh_leaked(right).blocks, glh_leaked(left).blocks)
               ?: GLH_ORDER(right[GLH_LEAK_POSSIBLE].bytes, left[GLH_LEAK_POSSIBLE].bytes);
}

static int by_reachable_bytes(const void *left_pointer, const void *right_pointer)
{
    const glh_object *left = *(glh_object *const *)left_pointer;
    const glh_object *right = *(glh_object *const *)right_pointer;
    return GLH_ORDER(right->leaks[GLH_LEAK_REACHABLE].bytes, left->leaks[GLH_LEAK_REACHABLE].bytes);
}

/* The kinds that one table shows. */
struct choice {
    enum glh_leak_kind first, last;
};

static uint64_t blocks_of(const glh_object *object, struct choice choice)
{
    uint64_t blocks = 0;
    for (enum glh_leak_kind kind = choice.first; kind <= choice.last; kind++)
        blocks += object->leaks[kind].blocks;
    return blocks;
}

static void add_site(glh_grid *grid, const glh_object *object, struct choice choice)
{
    g_autofree char *place = glh_place(object->site);
    glh_grid_cell(grid, "%s", object->name);
    glh_grid_cell(grid, "%s", place);
    for (enum glh_leak_kind kind = choice.first; kind <= choice.last; kind++) {
        struct glh_leak_total total = object->leaks[kind];
        glh_grid_styled(grid, kinds[kind].style, "%s",
                        total.blocks ? glh_size((double)total.bytes).text : "");
    }
    glh_grid_cell(grid, "%s", glh_count((double)blocks_of(object, choice)).text);
}

static guint in_brief(const struct glh_page *page)
{
    return page->top == GLH_DEFAULT_TOP ? IN_BRIEF : page->top;
}

static void print_more(const struct glh_page *page, guint count, guint shown)
{
    if (count > shown)
        glh_paragraph(page->terminal, GLH_DIM, "  ", "(%u more; --top=all)", count - shown);
}

static void print_sites(const struct glh_page *page, struct choice choice, GCompareFunc order,
                        guint most)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    GLH_EACH_POINTER (glh_object, object, page->profile->objects)
        if (blocks_of(object, choice))
            g_ptr_array_add(objects, object);
    if (!objects->len)
        return;
    g_ptr_array_sort(objects, order);
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 2);
    glh_grid_column(grid, "Object", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Allocated at", GLH_COLUMN_NAME, 0);
    for (enum glh_leak_kind kind = choice.first; kind <= choice.last; kind++)
        glh_grid_column(grid, kinds[kind].head, GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Blocks", GLH_COLUMN_NUMBER, 1);
    for (guint i = 0; i < MIN(objects->len, most); i++)
        add_site(grid, objects->pdata[i], choice);
    glh_newline(page->terminal);
    glh_grid_print(grid);
    print_more(page, objects->len, most);
}

static void print_source(const struct glh_page *page, const struct glh_leak_source *source)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (enum glh_leak_kind kind = 0; kind < GLH_LEAK_REACHABLE; kind++) {
        if (!source->totals[kind].blocks)
            continue;
        g_autofree char *amount = glh_leak_amount(source->totals[kind]);
        g_string_append_printf(text, "%s%s %s", text->len ? "; " : "", amount, kinds[kind].words);
        if (kind == GLH_LEAK_LOST && source->held.blocks)
            g_string_append_printf(text, ", which hold%s %s more",
                                   source->totals[kind].blocks == 1 ? "s" : "",
                                   glh_size((double)source->held.bytes).text);
    }
    glh_newline(page->terminal);
    glh_paragraph(page->terminal, GLH_ACCENT, "  ", "%s: %s", source->object->name, text->str);
    glh_print_frames(page, NULL, source->stack);
}

/* Of all objects for NULL. */
static void print_sources(const struct glh_page *page, const glh_object *object)
{
    guint count = 0, most = in_brief(page);
    GLH_EACH_POINTER (const struct glh_leak_source, source, page->profile->leak_scan->sources)
        if ((!object || source->object == object) && count++ < most)
            print_source(page, source);
    print_more(page, count, most);
}

static void print_suppressions(const struct glh_page *page)
{
    const struct glh_leak_scan *scan = page->profile->leak_scan;
    if (!scan->suppressions->len)
        return;
    guint used = 0;
    g_autoptr(glh_grid) grid = glh_grid_new(page->terminal, 2);
    glh_grid_column(grid, "Suppressed by", GLH_COLUMN_NAME, 0);
    glh_grid_column(grid, "Bytes", GLH_COLUMN_NUMBER, 0);
    glh_grid_column(grid, "Blocks", GLH_COLUMN_NUMBER, 1);
    GLH_EACH_POINTER (const glh_suppression, rule, scan->suppressions)
        if (rule->blocks && used++ < page->top)
            add_total(grid, rule->pattern, GLH_PLAIN,
                      (struct glh_leak_total){rule->bytes, rule->blocks});
    glh_newline(page->terminal);
    if (used)
        glh_grid_print(grid);
    print_more(page, used, page->top);
    if (used < scan->suppressions->len)
        glh_paragraph(page->terminal, GLH_DIM, "  ", "%u of %u suppressions matched no leak.",
                      scan->suppressions->len - used, scan->suppressions->len);
}

void glh_section_leaks(const struct glh_page *page)
{
    const glh_profile *profile = page->profile;
    if (!profile->leak_scan)
        return;
    if (!profile->leaks_scanned) {
        glh_heading(page->terminal, "Leaks: not scanned; the warning above says why");
        return;
    }
    glh_heading(page->terminal, "Leaks at exit%s%s",
                glh_profile_gap(profile, GLH_HIDES_LEAKS) ? ", in the processes that were scanned"
                                                          : "",
                profile->leak_scan->sources->len ? "" : ": none");
    print_totals(page, profile->leaks, profile->leak_scan->suppressed);
    print_sites(page, (struct choice){GLH_LEAK_LOST, GLH_LEAK_POSSIBLE}, by_leaked_bytes,
                page->top);
    print_sources(page, NULL);
    print_sites(page, (struct choice){GLH_LEAK_REACHABLE, GLH_LEAK_REACHABLE}, by_reachable_bytes,
                in_brief(page));
    print_suppressions(page);
}

void glh_section_leaks_of(const struct glh_page *page, const glh_object *object)
{
    if (!blocks_of(object, (struct choice){GLH_LEAK_LOST, GLH_LEAK_REACHABLE}))
        return;
    glh_heading(page->terminal, "At exit");
    print_totals(page, object->leaks, (struct glh_leak_total){0});
    print_sources(page, object);
}
