#include "report/trace/names.h"

#include "format/sim_ids.h"
#include "report/analysis/profile/blocks.h"
#include "report/symbols/naming/route.h"
#include "util/error.h"

struct module {
    glh_binary *binary;
    uint64_t bias;
    const char *soname, *path;
};

struct glh_trace_code {
    glh_symbolizer *symbolizer;
    const char *only;
    GArray *modules;       /* struct module, by number */
    GHashTable *functions; /* by place */
    GHashTable *variables; /* their words, by struct glh_variable */
};

glh_trace_code *glh_trace_code_new(glh_symbolizer *symbolizer, const char *only)
{
    glh_trace_code *code = g_new(glh_trace_code, 1);
    *code = (glh_trace_code){symbolizer, only, g_array_new(false, true, sizeof(struct module)),
                             g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return code;
}

glh_trace_code *glh_trace_code_copy(const glh_trace_code *code)
{
    glh_trace_code *copy = glh_trace_code_new(code->symbolizer, code->only);
    g_array_append_vals(copy->modules, code->modules->data, code->modules->len);
    return copy;
}

void glh_trace_code_free(glh_trace_code *code)
{
    g_array_unref(code->modules);
    g_hash_table_unref(code->functions);
    g_hash_table_unref(code->variables);
    g_free(code);
}

const char *glh_trace_word(const char *text)
{
    g_autofree char *word = glh_printable(*text ? text : "_");
    return g_intern_string(g_strdelimit(word, " ", '_'));
}

void glh_trace_code_add_module(glh_trace_code *code, uint32_t number, uint64_t bias,
                               const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    bool is_library = g_str_has_suffix(name, ".so") || strstr(name, ".so.");
    name[strcspn(name, ".:")] = '\0';
    g_array_set_size(code->modules, MAX(code->modules->len, number + 1));
    g_array_index(code->modules, struct module, number) =
        (struct module){glh_symbolizer_open(code->symbolizer, path), bias,
                        is_library ? glh_trace_word(name) : "NONE", g_intern_string(path)};
}

static const struct module *module_numbered(const glh_trace_code *code, uint64_t number)
{
    const struct module *modules = (const struct module *)code->modules->data;
    return number < code->modules->len && modules[number].binary ? &modules[number] : NULL;
}

/* NULL for code in no file. */
static const struct glh_location *location_at(const glh_trace_code *code, glh_instruction_id place)
{
    const struct module *module = module_numbered(code, glh_instruction_module(place));
    return module ? glh_binary_code(module->binary, glh_instruction_address(place) - module->bias)
                  : NULL;
}

static const char *name_function(const glh_trace_code *code, glh_instruction_id place)
{
    bool is_wanted = !code->only;
    const char *function = "???";
    for (const struct glh_location *at = location_at(code, place); at; at = at->caller) {
        function = at->function;
        is_wanted = is_wanted || g_str_equal(function, code->only);
    }
    const struct module *module = module_numbered(code, glh_instruction_module(place));
    g_autofree char *name = g_strjoin("::", module ? module->soname : "NONE", function, NULL);
    return is_wanted ? glh_trace_word(name) : NULL;
}

const char *glh_trace_function_at(glh_trace_code *code, uint64_t place)
{
    void *name;
    if (!g_hash_table_lookup_extended(code->functions, (void *)place, NULL, &name)) {
        name = (void *)name_function(code, place);
        g_hash_table_insert(code->functions, (void *)place, name);
    }
    return name;
}

const char *glh_trace_site_name(glh_trace_code *code, const uint64_t *calls)
{
    struct glh_binary_address stack[GLH_MAX_DEPTH];
    size_t depth = 0;
    for (const uint64_t *call = calls; *call && depth < GLH_MAX_DEPTH; call++) {
        const struct module *module = module_numbered(code, glh_instruction_module(*call));
        if (module)
            stack[depth++] = (struct glh_binary_address){
                module->binary, glh_instruction_address(*call) - module->bias};
    }
    const struct glh_location *site = glh_allocation_site(stack, depth);
    site = site ? site : location_at(code, calls[0]);
    if (!site || !site->file)
        return glh_trace_word(site ? site->function : "unknown");
    g_autofree char *file = g_path_get_basename(site->file);
    g_autofree char *name = g_strdup_printf("%s_%u", g_strdelimit(file, ".", '_'), site->line);
    return glh_trace_word(name);
}

const struct glh_allocation *glh_trace_allocation(glh_trace_code *code, const uint64_t *calls)
{
    struct glh_code_address stack[GLH_MAX_DEPTH];
    size_t depth = 0;
    for (; *calls && depth < GLH_MAX_DEPTH; calls++) {
        const struct module *module = module_numbered(code, glh_instruction_module(*calls));
        if (module)
            stack[depth++] = (struct glh_code_address){
                module->path, glh_instruction_address(*calls) - module->bias};
    }
    g_autoptr(glh_block_namer) namer = glh_block_namer_new(code->symbolizer, 1);
    return glh_block_namer_find(namer, glh_block_namer_add(namer, stack, depth, 0, 0));
}

void glh_trace_append_path(const struct glh_type *type, uint64_t offset, GString *text)
{
    size_t start = text->len;
    glh_type_append_path(type, offset, text);
    for (char *at = text->str + start; *at; at++)
        *at = (unsigned char)*at <= ' ' ? '_' : *at;
}

static const struct glh_variable *variable_of(const glh_trace_code *code,
                                              const struct glh_trace_event *access, int64_t offset)
{
    bool is_local = access->target == GLH_TARGET_STACK;
    const struct module *module =
        module_numbered(code, is_local ? glh_instruction_module(access->holder) : access->holder);
    if (module && is_local && location_at(code, access->holder)->file)
        return glh_binary_local(module->binary,
                                glh_instruction_address(access->holder) - module->bias, offset);
    if (module && access->target == GLH_TARGET_GLOBAL)
        return glh_binary_global(module->binary, (uint64_t)offset);
    if (module && access->target == GLH_TARGET_THREAD_LOCAL)
        return glh_binary_thread_local(module->binary, (uint64_t)offset);
    return NULL;
}

/* A dot or a bracket would start the path. */
static const char *word_for(glh_trace_code *code, const struct glh_variable *variable)
{
    const char *word = g_hash_table_lookup(code->variables, variable);
    if (!word) {
        g_autofree char *name = g_strdelimit(g_strdup(variable->name), ".[", '_');
        word = glh_trace_word(name);
        g_hash_table_insert(code->variables, (void *)variable, (void *)word);
    }
    return word;
}

void glh_trace_append_variable(glh_trace_code *code, const struct glh_trace_event *access,
                               GString *text)
{
    int64_t offset = (int64_t)(access->address - access->base);
    const struct glh_variable *variable = variable_of(code, access, offset);
    if (!variable || !variable->is_named)
        return;
    const struct glh_type *type = variable->type;
    bool is_aggregate = type && type->kind != GLH_TYPE_SCALAR && type->kind != GLH_TYPE_POINTER;
    g_string_append(text, access->target == GLH_TARGET_STACK ? " L" : " G");
    g_string_append(text, is_aggregate ? "S " : "V ");
    g_string_append(text, word_for(code, variable));
    if (is_aggregate)
        glh_trace_append_path(type, (uint64_t)(offset - variable->start), text);
}
