/* Names the object, the element and the member at an address. */
#include "report/analysis/check/private.h"
#include "report/symbols/lang/language.h"
#include "report/symbols/lookup.h"

static struct glh_code_address code_at(const struct glh_check_process *process,
                                       const struct glh_log_frame *frame)
{
    const struct glh_check_module *module = glh_check_module(process, frame);
    return module ? (struct glh_code_address){module->path, frame->address - module->bias}
                  : (struct glh_code_address){0};
}

static uint32_t add_block(struct glh_check_process *process, const GArray *stack, uint64_t blocks,
                          uint64_t bytes)
{
    struct glh_code_address calls[GLH_MAX_DEPTH];
    size_t depth = 0;
    for (guint i = 0; stack && i < stack->len && depth < GLH_MAX_DEPTH; i++) {
        const struct glh_log_frame *frame = &g_array_index(stack, struct glh_log_frame, i);
        bool is_inlined_in =
            i && frame[-1].address == frame->address && frame[-1].function != frame->function;
        calls[depth] = code_at(process, frame);
        if (!calls[depth].path && !glh_frame_is_system(frame))
            break;
        depth += calls[depth].path && !is_inlined_in;
    }
    uint32_t number = depth ? glh_block_namer_add(process->namer, calls, depth, blocks, bytes) : 0;
    g_hash_table_insert(process->blocks, (void *)stack, GUINT_TO_POINTER(number));
    return number;
}

void glh_check_add_blocks(struct glh_check_process *process, const struct glh_log_error *error)
{
    const struct glh_log_address *data = &error->data;
    if (error->origin_region == GLH_IN_BLOCK)
        add_block(process, error->origin, 0, 0);

    uint32_t number = add_block(process, data->allocated, data->is_known, data->block_bytes);
    const GArray *stack = error->access.stack;
    if (number && error->access.verb && stack && stack->len &&
        (uint64_t)data->offset < data->block_bytes)
        glh_block_namer_add_access(process->namer, number,
                                   code_at(process, &g_array_index(stack, struct glh_log_frame, 0)),
                                   data->offset, data->block_bytes);
}

static void set_field(struct glh_check_data *data, const struct glh_type *type, int64_t offset)
{
    struct glh_field field;
    if (type && offset >= 0 && glh_type_field(type, (uint64_t)offset, &field))
        data->field = g_intern_string(field.name);
}

static void append_index(GString *path, const struct glh_language *language, int64_t index)
{
    /* A Fortran array's bounds are not in the log, and are most often the usual ones. */
    if (index < 0)
        g_string_append_printf(path, "%c%" G_GINT64_FORMAT "%c", language->any_element[0],
                               index + (int64_t)language->first_index,
                               language->any_element[strlen(language->any_element) - 1]);
    else
        language->append_indexes(path, &(uint64_t){(uint64_t)index}, 1);
}

static void place_in_block(struct glh_check_data *data, const struct glh_allocation *allocation)
{
    const struct glh_type *type = allocation->type;
    const struct glh_language *language = glh_type_language(type);
    int64_t bytes = (int64_t)type->bytes, offset = data->offset - allocation->first_element;
    bool is_single = allocation->is_header || type->is_open_ended;
    uint64_t count = is_single || data->bytes < (uint64_t)allocation->first_element
                         ? 1
                         : (data->bytes - allocation->first_element) / bytes;
    g_autofree char *extent = g_strdup_printf("%" G_GUINT64_FORMAT, count);
    g_autofree char *whole =
        count != 1 && data->bytes ? language->array_name(type, extent) : g_strdup(type->name);
    data->type = g_intern_string(whole);
    int64_t index = is_single ? 0 : offset / bytes - (offset % bytes < 0),
            inside = offset - index * bytes;
    if (!data->has_offset || inside < 0 || (inside >= bytes && !type->is_open_ended))
        return;
    set_field(data, type, inside);
    g_autoptr(GString) member = g_string_new(NULL);
    g_autoptr(GString) path = g_string_new(allocation->is_named ? data->name : "block");
    glh_type_append_path(type, (uint64_t)inside, member);
    if (count == 1 && index == 0 && g_str_has_prefix(member->str, language->member))
        g_string_insert(g_string_erase(member, 0, (gssize)strlen(language->member)), 0,
                        language->member_by_pointer);
    else
        append_index(path, language, index);
    data->element = glh_check_text("%s%s", path->str, member->str);
}

static const char *place_name(const struct glh_location *site)
{
    g_autofree char *file = site->file ? g_path_get_basename(site->file) : NULL;
    return file ? glh_check_text("%s (%s:%u)", site->function, file, site->line) : site->function;
}

static void name_block(const struct glh_check_process *process, const GArray *allocated,
                       struct glh_check_data *data)
{
    data->kind = GLH_OBJECT_HEAP;
    data->allocated = glh_check_stack(process, allocated);
    data->site = data->allocated ? data->allocated->site : NULL;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(process->blocks, allocated));
    if (!number) {
        data->key = data->name = data->site ? place_name(data->site) : NULL;
        return;
    }
    const struct glh_allocation *allocation = glh_block_namer_find(process->namer, number);
    data->key = allocation->key;
    data->name = allocation->name;
    data->site = allocation->site ? allocation->site : data->site;
    if (allocation->type && allocation->type->bytes && allocation->first_element >= 0)
        place_in_block(data, allocation);
}

static void name_variable(struct glh_check_data *data, enum glh_object_kind kind,
                          const struct glh_variable *variable, int64_t offset)
{
    *data = (struct glh_check_data){variable->key,
                                    variable->name,
                                    kind,
                                    .type = variable->type ? variable->type->name : NULL,
                                    .address = data->address,
                                    .bytes = variable->bytes,
                                    .offset = offset - variable->start,
                                    .has_offset = true,
                                    .site = variable->declared.file ? &variable->declared : NULL};
    if (!variable->type)
        return;
    set_field(data, glh_type_element(variable->type), glh_variable_offset(variable, offset));
    g_autoptr(GString) path = g_string_new(variable->name);
    glh_type_append_path(variable->type, (uint64_t)data->offset, path);
    data->element = g_intern_string(path->str);
}

static void name_global(const struct glh_check_process *process, struct glh_check_data *data)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, process->modules);
    for (struct glh_check_module *module; g_hash_table_iter_next(&each, NULL, (void **)&module);) {
        uint64_t offset = data->address - module->bias;
        const struct glh_variable *variable =
            module->binary && offset < INT64_MAX ? glh_binary_global(module->binary, offset) : NULL;
        if (variable && variable->is_named && offset - (uint64_t)variable->start < variable->bytes)
            name_variable(data, GLH_OBJECT_GLOBAL, variable, (int64_t)offset);
    }
}

static void name_frame(struct glh_check_data *data, const char *function)
{
    data->kind = GLH_OBJECT_STACK;
    data->key = data->name =
        function ? glh_check_text("stack of %s", function) : g_intern_static_string("stack");
}

/* The log has no stack pointers, so only an instruction that names the local can tell which it is.
 */
static void name_local(const struct glh_check_process *process, const struct glh_log_error *error,
                       struct glh_check_data *data)
{
    const GArray *stacks[] = {error->access.stack, error->earlier.stack};
    for (size_t i = 0; error->access.verb && i < G_N_ELEMENTS(stacks); i++) {
        const struct glh_log_frame *frame =
            stacks[i] && stacks[i]->len ? &g_array_index(stacks[i], struct glh_log_frame, 0) : NULL;
        const struct glh_check_module *module = frame ? glh_check_module(process, frame) : NULL;
        struct glh_local_access local =
            module ? glh_binary_local_operand(module->binary, frame->address - module->bias)
                   : (struct glh_local_access){0};
        if (local.variable) {
            name_variable(data, GLH_OBJECT_STACK, local.variable, local.offset);
            return;
        }
    }
    glh_check_note(process->check,
                   "The log does not say which local an address is. With "
                   "--valgrind=--read-var-info=yes, which is slow to start, it does.");
}

/* As Valgrind's --read-var-info gives it: "grid[3].y". */
static void name_by_path(const char *path, struct glh_check_data *data)
{
    g_autofree char *name = g_strndup(path, strcspn(path, "[."));
    const char *dot = strchr(path, '.');
    data->kind = GLH_OBJECT_STACK;
    data->key = data->name = g_intern_string(name);
    data->element = path;
    data->field = dot ? g_intern_string(dot + 1) : NULL;
}

struct glh_check_data glh_check_name_address(const struct glh_check_process *process,
                                             const struct glh_log_error *error,
                                             const struct glh_log_address *address)
{
    struct glh_check_data data = {.kind = GLH_OBJECT_UNKNOWN, .address = address->address};
    if (address->region == GLH_IN_BLOCK) {
        data.bytes = address->block_bytes;
        data.offset = address->offset;
        data.has_offset = address->is_known;
        data.freed = glh_check_stack(process, address->freed);
        name_block(process, address->allocated, &data);
        return data;
    }
    if (address->is_known)
        name_global(process, &data);
    if (data.name)
        return data;
    if (address->path) {
        name_by_path(address->path, &data);
    } else if (address->region == GLH_IN_SYMBOL) {
        data = (struct glh_check_data){address->name,
                                       glh_symbol_name(address->name),
                                       GLH_OBJECT_GLOBAL,
                                       .address = address->address,
                                       .offset = address->offset,
                                       .has_offset = true};
    } else if (address->region == GLH_IN_STACK) {
        name_frame(&data, address->name);
        name_local(process, error, &data);
    }
    return data;
}

static const struct glh_location *outermost(const struct glh_location *location)
{
    while (location->caller)
        location = location->caller;
    return location;
}

struct glh_check_data glh_check_name_origin(const struct glh_check_process *process,
                                            const struct glh_log_error *error)
{
    struct glh_check_data data = {.kind = GLH_OBJECT_UNKNOWN};
    if (error->origin_region == GLH_IN_BLOCK)
        name_block(process, error->origin, &data);
    const struct glh_check_stack *origin = glh_check_stack(process, error->origin);
    if (error->origin_region != GLH_IN_STACK || !origin || !origin->site)
        return data;
    const char *function = outermost(origin->site)->function;
    name_frame(&data, function);
    for (guint i = 0; error->access.stack && i < error->access.stack->len; i++) {
        const struct glh_log_frame *frame =
            &g_array_index(error->access.stack, struct glh_log_frame, i);
        const struct glh_check_module *module = glh_check_module(process, frame);
        if (!module ||
            outermost(glh_binary_code(module->binary, frame->address - module->bias))->function !=
                function)
            continue;
        struct glh_local_access local =
            glh_binary_only_input(module->binary, frame->address - module->bias);
        if (local.variable)
            name_variable(&data, GLH_OBJECT_STACK, local.variable, local.offset);
        break;
    }
    return data;
}
