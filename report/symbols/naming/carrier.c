#include "report/symbols/naming/carrier.h"

#include "report/symbols/naming/statement.h"

bool glh_carriers_equal(const struct glh_carrier *a, const struct glh_carrier *b)
{
    return a->is_result == b->is_result && a->is_parameter == b->is_parameter &&
           a->is_library == b->is_library && a->has_owner == b->has_owner &&
           a->result == b->result && a->argument == b->argument && a->position == b->position &&
           a->goal.kind == b->goal.kind && a->goal.type.addr == b->goal.type.addr;
}

void glh_frame_reader_init(struct glh_frame_reader *reader, const struct glh_call_site *call,
                           const struct glh_carrier *in)
{
    glh_functions_trim(call->binary);
    *reader = (struct glh_frame_reader){call, *in, glh_function_at(call->binary, call->address)};
    reader->node = glh_function_node(reader->function, call->address);
    if (g_strv_contains(GLH_NAMES("posix_memalign", "asprintf", "vasprintf", "__asprintf_chk",
                                  "getline", "getdelim", "__getdelim"),
                        call->symbol))
        reader->in = (struct glh_carrier){.is_parameter = true, .goal = {GLH_TO_POINTER}};
    if (!reader->node)
        return;
    struct glh_dataflow *flow = reader->function->flow;
    const struct glh_sum *argument = glh_carried_argument(reader);
    if (argument && reader->in.goal.kind == GLH_TO_POINTER && !reader->in.has_owner &&
        glh_is_frame_address(reader->function,
                             argument)) { /* a local gets it, and may pass it on */
        struct glh_unknown loaded = {.kind = GLH_UNKNOWN_LOAD, .operands = {argument}};
        reader->uses = glh_uses_new(reader->function, glh_unknown(flow->values, loaded), 0);
    } else if (reader->in.is_result && flow->nodes[reader->node].arguments[0]) {
        reader->uses =
            glh_uses_new(reader->function,
                         glh_sum_base(flow->nodes[reader->node].outputs[reader->in.result]), 0);
    }
}

void glh_frame_reader_clear(struct glh_frame_reader *reader)
{
    g_clear_pointer(&reader->uses, glh_uses_free);
}

const struct glh_sum *glh_carried_argument(const struct glh_frame_reader *reader)
{
    return reader->node && reader->in.is_parameter && reader->in.argument >= 0
               ? reader->function->flow->nodes[reader->node].arguments[reader->in.argument]
               : NULL;
}

int glh_stored_through_argument(const struct glh_frame_reader *reader)
{
    if (reader->uses)
        GLH_EACH (struct glh_store, store, reader->function->stores)
            if (glh_function_argument(reader->function, store->address) >= 0 &&
                glh_uses_find(reader->uses, store->value, NULL))
                return glh_function_argument(reader->function, store->address);
    return -1;
}

static bool returns_library_class(glh_binary *binary, struct glh_scope *function)
{
    Dwarf_Die type;
    return glh_die_follow(&function->function->die, DW_AT_type, &type) &&
           glh_is_library_class(binary, &type);
}

static bool is_const_method(const struct glh_call_site *call)
{
    const struct glh_symbol *symbol =
        glh_intervals_find(call->binary->image.symbols, call->function);
    return symbol && g_str_has_prefix(symbol->name, "_ZNK");
}

/* The container that a library's function works on, or builds as its result. */
static struct glh_carrier container_of(const struct glh_frame_reader *reader)
{
    const struct glh_call_level *real = &reader->call->levels[reader->call->level_count - 1];
    struct glh_carrier out = {.is_library = true,
                              .argument = -1,
                              .position = GLH_NO_POSITION,
                              .goal = {GLH_TO_CONTAINER}};
    struct glh_viewpoint entry = {reader->function, reader->node ? 1 : 0};
    const char *class = NULL;
    Dwarf_Die self;
    glh_base_name(real->location->function, &class);
    int passed = glh_function_argument(reader->function, glh_carried_argument(reader));
    if (real->scope && glh_lookup_changed_this(real->scope, &self)) {
        out.argument =
            glh_function_argument(reader->function, glh_variable_value(&entry, real->scope, &self));
        out.position = GLH_THIS_POSITION;
    } else if (real->scope) {
        out.argument = returns_library_class(reader->call->binary, real->scope) ? 0 : -1;
    } else if (glh_name_is(GLH_STANDARD_NAME, real->location->function) &&
               !g_str_equal(class, "std")) {
        out.argument = 0; /* or, for a const method, the place of its result */
        out.position = is_const_method(reader->call) ? GLH_NO_POSITION : GLH_THIS_POSITION;
    }
    if (passed >= 0 && passed != out.argument) {
        out.argument = passed;
        out.position = GLH_NO_POSITION;
    }
    out.is_parameter = out.argument >= 0 || out.position == GLH_THIS_POSITION;
    return out;
}

struct glh_carrier glh_carry_through(const struct glh_frame_reader *reader)
{
    const struct glh_carrier *in = &reader->in;
    const struct glh_call_level *real = &reader->call->levels[reader->call->level_count - 1];
    const struct glh_sum *argument = glh_carried_argument(reader);
    struct glh_carrier out = {
        .has_owner = in->has_owner, .argument = -1, .position = GLH_NO_POSITION};
    bool is_allocator = glh_name_is(GLH_ALLOCATOR, real->location->function);
    if (in->is_parameter && !in->is_library) {
        out.argument = argument && !argument->constant
                           ? glh_function_argument(reader->function, argument)
                           : -1;
        out.is_parameter = out.argument >= 0;
        out.goal = in->goal;
    } else if (!in->has_owner && real->role == GLH_ROLE_SYSTEM && !is_allocator) {
        out = container_of(reader);
    }
    out.is_result = is_allocator || (reader->uses && reader->uses->is_returned);
    out.result = reader->uses ? reader->uses->result : 0;
    return out;
}

int64_t glh_allocator_offset(const struct glh_frame_reader *reader)
{
    const struct glh_call_site *call = reader->call;
    bool has_own_code = false;
    for (size_t i = 0; i < call->level_count; i++) {
        has_own_code |= !call->levels[i].location->is_system;
        if (!call->levels[i].element)
            continue;
        if (!has_own_code)
            return 0;
        if (i + 1 == call->level_count)
            return reader->uses ? reader->uses->returned_offset : GLH_INEXACT;
        break;
    }
    /* The program's own allocator is inlined: its result is the first that the container keeps. */
    int64_t least = INT64_MAX;
    struct glh_copy copy;
    if (reader->uses)
        GLH_EACH (struct glh_holder, holder, reader->function->holders)
            if (!holder->is_address && glh_uses_find(reader->uses, holder->value, &copy) &&
                copy.offset >= 0 && glh_scope_is_system(call->binary, holder->scope))
                least = MIN(least, copy.offset);
    return least == INT64_MAX ? GLH_INEXACT : least;
}
