/* A log's frames as our own locations. */
#include "report/analysis/check/private.h"
#include "report/symbols/lang/language.h"
#include "report/symbols/lookup.h"

/* A binary is loaded at a multiple of the smallest page. */
enum { LOAD_ALIGNMENT = 4096, MOST_FRAMES = 32 };

static void free_module(void *data)
{
    g_ptr_array_unref(((struct glh_check_module *)data)->frames);
    g_free(data);
}

static void add_frames(GHashTable *modules, const GArray *stack)
{
    for (guint i = 0; stack && i < stack->len; i++) {
        struct glh_log_frame *frame = &g_array_index(stack, struct glh_log_frame, i);
        if (!frame->binary || !frame->function || glh_frame_is_checkers(frame))
            continue;
        struct glh_check_module *module = g_hash_table_lookup(modules, frame->binary);
        if (!module) {
            module = g_new(struct glh_check_module, 1);
            *module = (struct glh_check_module){frame->binary, .frames = g_ptr_array_new()};
            g_hash_table_insert(modules, (char *)frame->binary, module);
        }
        if (module->frames->len < MOST_FRAMES)
            g_ptr_array_add(module->frames, frame);
    }
}

/* Positive if the binary has the frame's line or function there, and negative if it has another. */
static int agreement(glh_binary *binary, const struct glh_log_frame *frame, uint64_t bias)
{
    const struct glh_location *at = glh_binary_code(binary, frame->address - bias);
    if (frame->line && at->line) {
        while (at && at->line != frame->line)
            at = at->caller;
        return at ? 1 : -2;
    }
    GArray *ranges = glh_binary_find_symbol(binary, frame->function);
    for (guint i = 0; ranges && i < ranges->len; i++)
        if (glh_interval_holds(g_array_index(ranges, struct glh_interval, i),
                               frame->address - bias))
            return 1;
    return ranges ? -2 : 0;
}

/* Each bias that would put a frame in its function is tried on all the frames. */
static void find_bias(glh_check *check, struct glh_check_module *module)
{
    glh_binary *binary = glh_symbolizer_open(check->symbolizer, module->path);
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    int best = 0;
    GLH_EACH_POINTER (struct glh_log_frame, frame, module->frames) {
        GArray *ranges = glh_binary_find_symbol(binary, frame->function);
        for (guint i = 0; ranges && i < ranges->len; i++) {
            struct glh_interval range = g_array_index(ranges, struct glh_interval, i);
            for (uint64_t at = range.start + (frame->address - range.start) % LOAD_ALIGNMENT;
                 at < range.end; at += LOAD_ALIGNMENT) {
                uint64_t bias = frame->address - at;
                if (!g_hash_table_add(tried, GSIZE_TO_POINTER(bias)))
                    continue;
                int score = 0;
                GLH_EACH_POINTER (struct glh_log_frame, other, module->frames)
                    score += agreement(binary, other, bias);
                if (score > best)
                    best = score, module->bias = bias, module->binary = binary;
            }
        }
    }
    const struct glh_log_frame *first = module->frames->pdata[0];
    if (!module->binary && first->file && !glh_frame_is_system(first))
        glh_check_note(check,
                       "%s is missing, or has been rebuilt since the log was written, so its data "
                       "has no names.",
                       module->path);
}

GHashTable *glh_check_find_modules(glh_check *check, const GPtrArray *errors)
{
    GHashTable *modules = g_hash_table_new_full(NULL, NULL, NULL, free_module);
    GLH_EACH_POINTER (struct glh_log_error, error, errors) {
        const GArray *stacks[] = {error->access.stack, error->earlier.stack, error->data.allocated,
                                  error->data.freed, error->origin};
        for (size_t i = 0; i < G_N_ELEMENTS(stacks); i++)
            add_frames(modules, stacks[i]);
        GLH_EACH (struct glh_log_note, note, error->notes)
            add_frames(modules, note->stack);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, modules);
    for (void *module; g_hash_table_iter_next(&each, NULL, &module);)
        find_bias(check, module);
    return modules;
}

const struct glh_check_module *glh_check_module(const struct glh_check_process *process,
                                                const struct glh_log_frame *frame)
{
    const struct glh_check_module *module = g_hash_table_lookup(process->modules, frame->binary);
    return module && module->binary ? module : NULL;
}

void glh_check_correct_stack(const struct glh_check_process *process, struct glh_log_error *error)
{
    GArray *stack = error->access.stack;
    bool may_be_the_call = error->kind == GLH_ERROR_INVALID_ACCESS &&
                           error->access.bytes == sizeof(void *) &&
                           g_strcmp0(error->access.verb, "write") == 0;
    if (!stack || !stack->len || may_be_the_call ||
        (!error->access.verb && error->kind != GLH_ERROR_UNINITIALISED))
        return;
    struct glh_log_frame first = g_array_index(stack, struct glh_log_frame, 0);
    const struct glh_check_module *module =
        glh_frame_is_system(&first) ? NULL : glh_check_module(process, &first);
    bool is_call;
    uint64_t target = module ? glh_binary_jump_target(module->binary, first.address - module->bias,
                                                      error->access.verb != NULL, &is_call)
                             : 0;
    if (!target)
        return;
    /* After a call, the frames further out were unwound with the wrong stack pointer. */
    if (is_call)
        g_array_set_size(stack, 1);
    while (!is_call && stack->len &&
           g_array_index(stack, struct glh_log_frame, 0).address == first.address)
        g_array_remove_index(stack, 0);
    first.address = target + module->bias;
    g_array_prepend_val(stack, first);
}

static const struct glh_location *as_logged(glh_check *check, const struct glh_log_frame *frame)
{
    g_autofree char *binary = g_path_get_basename(frame->binary ? frame->binary : "unknown code");
    bool is_checkers = glh_frame_is_checkers(frame);
    struct glh_location *location = glh_check_keep(check, g_new(struct glh_location, 1), g_free);
    *location = (struct glh_location){
        .function = frame->function
                        ? frame->function
                        : glh_check_text("%s at 0x%" G_GINT64_MODIFIER "x", binary, frame->address),
        .file = is_checkers ? NULL : frame->file,
        .line = is_checkers ? 0 : frame->line,
        .module = frame->binary,
        .is_system = glh_frame_is_system(frame) || glh_name_is(GLH_SYSTEM_SOURCE, frame->file)};
    return location;
}

static void add_locations(const struct glh_check_process *process,
                          const struct glh_log_frame *frame, bool is_inlined_in,
                          GPtrArray *locations)
{
    const struct glh_check_module *module = glh_check_module(process, frame);
    if (!module || glh_frame_is_system(frame))
        g_ptr_array_add(locations, (void *)as_logged(process->check, frame));
    else if (!is_inlined_in)
        for (const struct glh_location *at =
                 glh_binary_code(module->binary, frame->address - module->bias);
             at; at = at->caller)
            g_ptr_array_add(locations, (void *)at);
}

const struct glh_check_stack *glh_check_stack(const struct glh_check_process *process,
                                              const GArray *frames)
{
    if (!frames)
        return NULL;
    struct glh_check_stack *stack =
        glh_check_keep(process->check, g_new0(struct glh_check_stack, 1), g_free);
    stack->locations =
        glh_check_keep(process->check, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    const struct glh_log_frame *last = NULL;
    GLH_EACH (struct glh_log_frame, frame, frames) {
        /* Valgrind repeats an address for each function that is inlined there. */
        bool is_inlined_in =
            last && last->address == frame->address && last->function != frame->function;
        if (!glh_frame_is_checkers(frame) || (frame->function && !stack->site))
            add_locations(process, frame, is_inlined_in, stack->locations);
        last = frame;
        GLH_EACH_POINTER (const struct glh_location, location, stack->locations)
            stack->site = stack->site || location->is_system ? stack->site : location;
    }
    if (!stack->site && stack->locations->len)
        stack->site = stack->locations->pdata[0];
    return stack;
}
