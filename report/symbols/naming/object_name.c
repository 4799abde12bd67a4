#include "report/symbols/naming/object_name.h"

#include <string.h>

#include "report/symbols/dwarf/lines.h"

enum { MOST_ALIASES = 48, SAMPLES_ASKED = 200, FEWEST_SAMPLES = 8 };

static bool is_in_function(glh_symbols *symbols, uint32_t module, uint64_t address,
                           const char *function)
{
    glh_binary *binary = glh_symbols_locate(symbols, module, &address);
    size_t length = strlen(function);
    /* An outlined parallel region has its parent's name, and more. */
    for (const struct glh_location *at = binary ? glh_binary_code(binary, address) : NULL; at;
         at = at->caller)
        if (!strncmp(at->function, function, length) &&
            (!at->function[length] || at->function[length] == ' '))
            return true;
    return false;
}

/* Whether most of an object's samples are reads under a function. A constructor only writes. */
static bool is_used_under(glh_symbols *symbols, const GPtrArray *samples, const char *function)
{
    size_t asked = 0, under = 0;
    for (size_t i = 0; i < samples->len; i += 1 + samples->len / SAMPLES_ASKED, asked++) {
        const struct glh_sample *sample = samples->pdata[i];
        const struct glh_frame *frames[GLH_MAX_DEPTH];
        size_t depth = glh_recording_stack(symbols->recording, sample->stack, frames);
        bool is_under = is_in_function(symbols, sample->module, sample->instruction, function);
        while (!is_under && depth--)
            is_under = is_in_function(symbols, frames[depth]->module, frames[depth]->address - 1,
                                      function);
        under += is_under && sample->access != GLH_WRITE && sample->source != GLH_SOURCE_FAULTS;
    }
    return asked >= FEWEST_SAMPLES && 2 * under > asked;
}

/* A function that works on a block and then returns it has the better name for it. */
static const struct glh_stop *
working_local(glh_symbols *symbols, const struct glh_heap_object *object, GHashTable *keys_by_local)
{
    const struct glh_candidate *largest = object->candidates->pdata[0];
    if (largest->stop && !largest->stop->is_variable)
        return NULL;
    GLH_EACH (struct glh_stop, local, largest->route.locals) {
        if (largest->stop && local->key == largest->stop->key)
            break;
        if (g_hash_table_lookup(keys_by_local, local->key) &&
            is_used_under(symbols, object->samples, local->site->function))
            return local;
    }
    return NULL;
}

/* Where the code spells a member in several ways, the name must be right for them all. */
static const char *common_name(const struct glh_heap_object *object)
{
    const struct glh_stop *first = ((struct glh_candidate *)object->candidates->pdata[0])->stop;
    const char *by_parameter = NULL;
    bool is_unanimous = true;
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates) {
        is_unanimous &= candidate->stop->name == first->name;
        by_parameter = by_parameter
                           ?: candidate->stop->is_by_parameter ? candidate->stop->name
                                                               : NULL;
    }
    return is_unanimous ? first->name : by_parameter ?: first->general_name;
}

static struct glh_naming grade(const struct glh_stop *stop, const struct glh_route *route)
{
    struct glh_naming naming = {GLH_LIKELY};
    if (!stop) {
        naming.confidence = GLH_NEUTRAL;
        naming.reason = route->is_disputed ? "the machine code and the source disagree"
                        : route->site && route->site->file
                            ? "no variable or member was found to keep the block"
                            : "there is no debug data for the call";
    } else if (stop->evidence & GLH_BY_CODE && stop->evidence != GLH_BY_CODE) {
        naming.confidence = GLH_CERTAIN;
        naming.reason = stop->evidence & GLH_BY_SOURCE
                            ? "the machine code and the source agree"
                            : "the machine code and the declaration agree";
    } else {
        naming.reason = stop->evidence & GLH_BY_CODE ? "the machine code puts the block there"
                        : stop->evidence & GLH_BY_SOURCE
                            ? "the source statement puts the block there"
                            : "it is declared at the allocating call";
    }
    naming.reason = g_intern_static_string(naming.reason);
    return naming;
}

static void add_alias(GPtrArray *aliases, const char *alias)
{
    if (aliases->len <= MOST_ALIASES && !strchr(alias, '\n') &&
        !g_ptr_array_find(aliases, alias, NULL))
        g_ptr_array_add(aliases, (char *)alias);
}

static const char *aliases_of(const struct glh_heap_object *object,
                              const struct glh_allocation *own)
{
    g_autoptr(GPtrArray) aliases = g_ptr_array_new();
    g_ptr_array_add(aliases, (char *)own->name);
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates) {
        const struct glh_location *site = candidate->stop ? candidate->stop->site : NULL;
        GLH_EACH_POINTER (char, alias, candidate->route.aliases)
            add_alias(aliases, alias);
        if (site && site->file && (site->file != own->site->file || site->line != own->site->line))
            add_alias(aliases, glh_intern("%s:%u", site->file, site->line));
    }
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 1; i < aliases->len; i++)
        g_string_append_printf(text, "%s\n", (char *)aliases->pdata[i]);
    return text->len ? g_intern_string(text->str) : NULL;
}

void glh_name_object(glh_symbols *symbols, const struct glh_heap_object *object,
                     GHashTable *keys_by_local)
{
    const struct glh_candidate *largest = object->candidates->pdata[0];
    if (largest->allocation.name) /* by the program */
        return;
    const struct glh_stop *local = working_local(symbols, object, keys_by_local),
                          *stop = local ?: largest->stop;
    struct glh_allocation named = {.key = largest->allocation.key,
                                   .name = local  ? local->name
                                           : stop ? common_name(object)
                                                  : largest->route.neutral_name,
                                   .is_named = stop,
                                   .site = stop ? stop->site : largest->route.site,
                                   .naming = grade(stop, &largest->route)};
    named.naming.aliases = aliases_of(object, &named);
    GLH_EACH_POINTER (struct glh_candidate, candidate, object->candidates)
        candidate->allocation = named;
}
