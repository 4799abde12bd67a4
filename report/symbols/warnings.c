/* Tells the user which binaries could not be named, and what to do. */
#include <string.h>

#include "report/symbols/binary/debuginfod.h"
#include "report/symbols/detail.h"
#include "report/symbols/dwarf/debug.h"
#include "report/symbols/symbols.h"

enum trouble {
    NONE,
    REBUILT,
    MISSING,
    STRIPPED_PROGRAM,
    STRIPPED_LIBRARY,
    PARTLY_MISSING,
    TROUBLE_COUNT
};

static enum trouble trouble_of(glh_symbols *symbols, glh_binary *binary)
{
    uint64_t detail = binary && *binary->path == '/' ? glh_symbols_detail(symbols, binary) : 0;
    if (!detail)
        return NONE;
    if (!(detail & GLH_HAS_CODE))
        return detail & GLH_WAS_REBUILT ? REBUILT : MISSING;
    if (detail & GLH_HAS_DEBUG_DATA || glh_is_runtime(binary))
        return detail >= GLH_MISSING_PART ? PARTLY_MISSING : NONE;
    return binary->identity.flags & GLH_MODULE_PROGRAM ? STRIPPED_PROGRAM : STRIPPED_LIBRARY;
}

static bool is_site_in(glh_symbols *symbols, uint32_t owner, const glh_binary *binary)
{
    const struct glh_location *site = glh_symbols_allocation(symbols, owner)->site;
    return site && site->module == binary->path;
}

static bool is_sample_of(glh_symbols *symbols, const struct glh_sample *sample,
                         const struct glh_module *module, const glh_binary *binary)
{
    if (sample->target == GLH_TARGET_GLHEAP)
        return false;
    return sample->module == module->id ||
           (sample->target == GLH_TARGET_GLOBAL && sample->owner == module->id) ||
           (sample->target == GLH_TARGET_BLOCK && is_site_in(symbols, sample->owner, binary));
}

/* Whether a twentieth of the samples or a quarter of the bytes allocated is a binary's. */
static bool has_weight(glh_symbols *symbols, const struct glh_module *module,
                       const glh_binary *binary)
{
    enum { FEWEST_BYTES = 1 << 20 };
    const glh_recording *recording = symbols->recording;
    uint64_t samples = 0, bytes = 0, all_bytes = 0;
    GLH_EACH (struct glh_sample, sample, recording->samples)
        samples += is_sample_of(symbols, sample, module, binary);
    GLH_EACH (struct glh_owner_counters, counters, recording->counters) {
        all_bytes += counters->bytes;
        bytes += is_site_in(symbols, counters->owner, binary) ? counters->bytes : 0;
    }
    return samples > recording->samples->len / 20 || bytes > MAX(all_bytes / 4, FEWEST_BYTES);
}

/* A stripped program is passed over only where enough samples show that its work is elsewhere. */
static bool is_worth_telling(glh_symbols *symbols, const struct glh_module *module,
                             glh_binary *binary)
{
    enum { ENOUGH_SAMPLES = 100 };
    enum trouble trouble = trouble_of(symbols, binary);
    bool may_be_idle =
        trouble == STRIPPED_LIBRARY || glh_is_runtime(binary) ||
        (trouble == STRIPPED_PROGRAM && symbols->recording->samples->len >= ENOUGH_SAMPLES);
    return !may_be_idle || has_weight(symbols, module, binary);
}

static char *list_names(GPtrArray *names)
{
    enum { SHOWN = 3 };
    GString *text = g_string_new("");
    for (size_t i = 0; i < MIN(names->len, SHOWN); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
    if (names->len > SHOWN)
        g_string_append_printf(text, " and %u more", names->len - SHOWN);
    return g_string_free(text, FALSE);
}

static const char *name_with_part(const glh_binary *binary)
{
    g_autoptr(GList) parts =
        binary->debug ? g_hash_table_get_keys(binary->debug->parts.missing) : NULL;
    parts = g_list_sort(parts, (GCompareFunc)strcmp);
    return parts ? glh_intern("%s needs %s", binary->name, (char *)parts->data) : binary->name;
}

static void warn_of(glh_symbols *symbols, enum trouble trouble, GPtrArray *warnings)
{
    static const char *const sentences[TROUBLE_COUNT] = {
        [REBUILT] =
            "Rebuilt since the run, so shown by offset only: %s. Record again, or put the old "
            "build beside the recording; `glheap pack` keeps names through a rebuild.",
        [MISSING] =
            "Not found, so shown by offset only: %s. Put a copy beside the recording, or run "
            "`glheap pack` where it was made.",
        [STRIPPED_PROGRAM] =
            "%s is stripped or has no debug information, so objects are named by symbol "
            "or offset. Build it with -g, or install its debug package.",
        [STRIPPED_LIBRARY] =
            "No debug information for %s, so names there are symbols or offsets. Build "
            "with -g, or install the debug packages.",
        [PARTLY_MISSING] = "Part of the debug information is missing or from another build, so "
                           "some names and types are too: %s. Put the .dwo, .dwp or dwz files "
                           "beside the binary, or in GLHEAP_DEBUG_PATH.",
    };
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    GLH_EACH (struct glh_module, module, symbols->recording->modules) {
        glh_binary *binary = g_hash_table_lookup(symbols->binaries, GUINT_TO_POINTER(module->id));
        if (trouble_of(symbols, binary) != trouble || !is_worth_telling(symbols, module, binary))
            continue;
        const char *name = trouble <= MISSING          ? binary->path
                           : trouble == PARTLY_MISSING ? name_with_part(binary)
                                                       : binary->name;
        if (!g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    g_autofree char *list = list_names(names);
    if (names->len)
        g_ptr_array_add(warnings, (char *)glh_intern(sentences[trouble], list));
}

GPtrArray *glh_symbols_warnings(glh_symbols *symbols)
{
    if (symbols->packed_warnings)
        return g_ptr_array_copy(symbols->packed_warnings, NULL, NULL);
    GPtrArray *warnings = g_ptr_array_new();
    if (symbols->has_unreadable_names)
        g_ptr_array_add(
            warnings,
            (char *)g_intern_static_string(
                "The names packed in this recording are damaged or from a newer glheap, so "
                "they were read again from the binaries."));
    for (enum trouble trouble = REBUILT; trouble < TROUBLE_COUNT; trouble++)
        warn_of(symbols, trouble, warnings);
    if (warnings->len && glh_debuginfod_failure())
        g_ptr_array_add(warnings,
                        (char *)glh_intern("Nothing could be fetched from DEBUGINFOD_URLS: %s.",
                                           glh_debuginfod_failure()));
    return warnings;
}
