/* The decoder against samples from real processors. $RECORDINGS is the folder of whole files. */
#include <inttypes.h>

#include "format/perf_data_source.h"
#include "import/perf/file.h"
#include "tests/unit/unit.h"

enum { HITM = 1, TLB_MISS = 2, LOCKED = 4, STORE = 8, NO_ACCESS = 16 };

static const struct {
    uint64_t raw;
    enum glh_level level;
    unsigned traits;
} known_sources[] = {
    /* Seen on processors from Ivy Bridge to Tiger Lake, and on Zen 5. */
    {0x68100142, GLH_LEVEL_L1},
    {0x68100242, GLH_LEVEL_LFB},
    {0x68100442, GLH_LEVEL_L2},
    {0x6a100142, GLH_LEVEL_L1, LOCKED},
    {0x229080142, GLH_LEVEL_L1},
    {0x229080144, GLH_LEVEL_L1, STORE},
    {0x1e05080021, GLH_LEVEL_UNKNOWN, NO_ACCESS},
    {0x1e05080144, GLH_LEVEL_L1, STORE},
    {0x1e05080184, GLH_LEVEL_MISSED_L1, STORE},
    {0x10252100142, GLH_LEVEL_L1, TLB_MISS | LOCKED},
    {0x10450100442, GLH_LEVEL_L2, TLB_MISS},
    {0x10650800842, GLH_LEVEL_L3, HITM | TLB_MISS},
    {0x10668080082, GLH_LEVEL_UNKNOWN},
    {0x10668400842, GLH_LEVEL_L3},
    {0x1066a800842, GLH_LEVEL_L3, HITM | LOCKED},
    {0x11850100242, GLH_LEVEL_LFB, TLB_MISS},
    {0x11a50201042, GLH_LEVEL_DRAM, TLB_MISS},
    {0x11a68501042, GLH_LEVEL_DRAM},
    {0x11e68140042, GLH_LEVEL_OTHER},
    /* From the kernel's tables for Intel. */
    {0x12668202042, GLH_LEVEL_REMOTE},
    {0x12668808042, GLH_LEVEL_REMOTE, HITM},
    {0x13a68100042, GLH_LEVEL_REMOTE},
    {0x17668000042, GLH_LEVEL_REMOTE},
    {0x13668800042, GLH_LEVEL_REMOTE, HITM},
    {0x11c68200042, GLH_LEVEL_OTHER},
    {0x10a68100042, GLH_LEVEL_LFB},
    {0x10668800882, GLH_LEVEL_REMOTE, HITM},
    {0x10c68100042, GLH_LEVEL_OTHER},
    /* And for AMD. */
    {0x81629088842, GLH_LEVEL_L3},
    {0x629080842, GLH_LEVEL_L3},
    {0x83629808042, GLH_LEVEL_REMOTE, HITM},
    {0x1a51081042, GLH_LEVEL_DRAM, TLB_MISS},
    {0x103a29082042, GLH_LEVEL_REMOTE},
    {0x1229080002, GLH_LEVEL_OTHER},
    {0x1e29080024, GLH_LEVEL_MISSED_L1, STORE},
};

static unsigned traits_of(struct glh_data_source source)
{
    return source.hitm * HITM | source.tlb_miss * TLB_MISS | source.locked * LOCKED |
           source.store * STORE | (!source.load && !source.store) * NO_ACCESS;
}

static void data_sources_decode_and_encode(G_GNUC_UNUSED void **state)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_sources); i++) {
        struct glh_data_source source = glh_data_source_decode(known_sources[i].raw);
        struct glh_data_source again = glh_data_source_decode(glh_data_source_encode(source));
        if (source.level != known_sources[i].level || again.level != source.level ||
            traits_of(source) != known_sources[i].traits || traits_of(again) != traits_of(source))
            fail_msg("%#" PRIx64 " is %s", known_sources[i].raw, glh_level_key(source.level));
    }
}

static char *class_of(uint64_t raw)
{
    static const char *const levels[GLH_LEVEL_COUNT] = {
        "L1",        "LFB",           "L2", "L3", "local DRAM", "remote", "I/O or uncached",
        "missed L1", "unknown source"};
    struct glh_data_source source = glh_data_source_decode(raw);
    if (!source.load && !source.store)
        return g_strdup("not a memory op");
    return g_strconcat(source.load ? "load " : "store ", levels[source.level], NULL);
}

/* The rows of a table in the folder, without its heading. */
static GStrv expected_rows(const char *name)
{
    if (!g_getenv("RECORDINGS"))
        skip();
    g_autofree char *path = g_strdup_printf("%s/expected/%s.tsv", g_getenv("RECORDINGS"), name);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit(strchr(g_strchomp(text), '\n') + 1, "\n", 0);
}

static void listed_data_sources_decode(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) rows = expected_rows("data_src-values");
    for (char **row = rows; *row; row++) {
        uint64_t raw = strtoull(*row, NULL, 16);
        struct glh_data_source source = glh_data_source_decode(raw);
        g_autofree char *class = class_of(raw);
        g_autofree char *decoded = g_strdup_printf("%#" PRIx64 "\t%s\t%d\t%d\t%d\t", raw, class,
                                                   source.hitm, source.tlb_miss, source.locked);
        assert_memory_equal(*row, decoded, strlen(decoded));
    }
}

struct listing {
    struct glh_perf_header header;
    GPtrArray *rows;
};

static void list_sample(void *context, const struct perf_event_attr *event,
                        const struct perf_event_header *record)
{
    struct listing *listing = context;
    struct glh_perf_sample sample;
    guint index;
    if (record->type != PERF_RECORD_SAMPLE)
        return;
    assert_true(glh_perf_decode_sample(event, record, &sample));
    assert_true(g_ptr_array_find(listing->header.events, event, &index));
    g_autofree char *class = class_of(sample.data_source);
    g_ptr_array_add(listing->rows,
                    g_strdup_printf("%u\t0x%" PRIx64 "\t0x%" PRIx64 "\t0x%" PRIx64 "\t%u\t%" PRIu64
                                    "\t%s",
                                    index, sample.instruction, sample.address, sample.data_source,
                                    sample.latency, sample.period, class));
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The table is in the file's order and the reader in that of time, so both are sorted. */
static void listed_samples_decode(void **state)
{
    g_auto(GStrv) expected = expected_rows(*state);
    g_autofree char *path = g_strdup_printf("%s/%s.data", g_getenv("RECORDINGS"), (char *)*state);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    struct listing listing = {.rows = rows};
    glh_perf_header_init(&listing.header);
    assert_true(glh_perf_read(bytes, &listing.header, list_sample, &listing, NULL));
    glh_perf_header_clear(&listing.header);
    assert_int_equal(rows->len, g_strv_length(expected));
    qsort(expected, rows->len, sizeof *expected, by_text);
    g_ptr_array_sort(rows, by_text);
    for (guint i = 0; i < rows->len; i++)
        assert_string_equal(rows->pdata[i], expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_sources_decode_and_encode),
        cmocka_unit_test(listed_data_sources_decode),
        cmocka_unit_test_prestate(listed_samples_decode, "cometlake-c2c"),
        cmocka_unit_test_prestate(listed_samples_decode, "skylake-sp-loads"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
