#include "cli/launch/sim_caches.h"

#include "format/settings.h"
#include "util/error.h"

enum { MAX_SYSFS_CACHES = 16 };

/* For what sysfs does not describe, which is always so of the TLB. */
static const char *const usual_shapes[GLH_CACHE_COUNT] = {"32K,8,64", "1M,16,64", "32M,16,64",
                                                          "1536,12,4K", "32K,8,64"};

void glh_cache_options_clear(glh_cache_options *options)
{
    for (size_t cache = 0; cache < GLH_CACHE_COUNT; cache++)
        g_free(options->shapes[cache]);
}

void glh_cache_options_add_shapes(glh_cache_options *options, GOptionContext *context)
{
    static const char *const help[GLH_CACHE_COUNT] = {
        "The L1 data cache, such as 32K,8,64 (default: this machine's)", "The L2 cache",
        "The L3 cache", "The data TLB (default: 1536,12,4K)", "The L1 instruction cache"};
    GOptionEntry entries[GLH_CACHE_COUNT + 1] = {0};
    for (size_t cache = 0; cache < GLH_CACHE_COUNT; cache++)
        entries[cache] = (GOptionEntry){
            .long_name = glh_cache_names[cache],
            .arg = G_OPTION_ARG_FILENAME,
            .arg_data = &options->shapes[cache],
            .description = help[cache],
            .arg_description = cache == GLH_CACHE_TLB ? "ENTRIES,WAYS,PAGE" : "SIZE,WAYS,LINE"};
    g_option_context_add_main_entries(context, entries, NULL);
}

void glh_cache_options_add(glh_cache_options *options, GOptionContext *context)
{
    glh_cache_options_add_shapes(options, context);
    const GOptionEntry entries[] = {
        {"explain", 0, 0, G_OPTION_ARG_NONE, &options->explain,
         "Tell why each object misses, what evicts it, and where and when"},
        {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

/* "" if it cannot be read. */
static char *read_attribute(int index, const char *name)
{
    const char *sysfs = g_getenv(GLH_SYSFS_VARIABLE);
    g_autofree char *path = g_strdup_printf("%s/devices/system/cpu/cpu0/cache/index%d/%s",
                                            sysfs ? sysfs : "/sys", index, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static bool read_sysfs_shape(enum glh_cache_name cache, struct glh_shape *shape)
{
    bool is_code = cache == GLH_CACHE_CODE;
    for (int index = 0; index < MAX_SYSFS_CACHES; index++) {
        g_autofree char *level = read_attribute(index, "level");
        g_autofree char *type = read_attribute(index, "type");
        if (g_ascii_strtoull(level, NULL, 10) != (is_code ? 1 : cache + 1U) ||
            g_str_equal(type, "Instruction") != is_code)
            continue;
        g_autofree char *size = read_attribute(index, "size");
        g_autofree char *ways = read_attribute(index, "ways_of_associativity");
        g_autofree char *line = read_attribute(index, "coherency_line_size");
        g_autofree char *text = g_strjoin(",", size, ways, line, NULL);
        return !glh_shape_parse(cache, text, shape);
    }
    return false;
}

static void choose_shape(enum glh_cache_name cache, struct glh_shape *shape)
{
    if (cache != GLH_CACHE_TLB && read_sysfs_shape(cache, shape))
        return;
    glh_shape_parse(cache, usual_shapes[cache], shape);
    if (cache <= GLH_CACHE_L3)
        glh_say("sysfs does not describe this machine's L%d, so --%s=%s stands in for it",
                cache + 1, glh_cache_names[cache], usual_shapes[cache]);
}

void glh_machine_geometry(struct glh_geometry *geometry)
{
    for (enum glh_cache_name cache = 0; cache < GLH_CACHE_COUNT; cache++)
        if (cache == GLH_CACHE_TLB || !read_sysfs_shape(cache, &geometry->caches[cache]))
            glh_shape_parse(cache, usual_shapes[cache], &geometry->caches[cache]);
}

bool glh_cache_options_geometry(const glh_cache_options *options, struct glh_geometry *geometry,
                                GError **error)
{
    for (enum glh_cache_name cache = 0; cache < GLH_CACHE_COUNT; cache++) {
        const char *text = options->shapes[cache];
        const char *fault = text ? glh_shape_parse(cache, text, &geometry->caches[cache]) : NULL;
        if (fault)
            return glh_fail(error, "impossible geometry --%s=%s: %s", glh_cache_names[cache], text,
                            fault);
    }
    for (enum glh_cache_name cache = 0; cache < GLH_CACHE_COUNT; cache++)
        if (!options->shapes[cache])
            choose_shape(cache, &geometry->caches[cache]);
    const char *fault = glh_geometry_fault(geometry);
    char chars[GLH_GEOMETRY_TEXT_BYTES];
    glh_text_add_geometry(&(struct glh_text){chars, sizeof chars}, geometry);
    return !fault || glh_fail(error, "impossible geometry %s: %s; set --l1, --l2, --l3 or --tlb",
                              chars, fault);
}
