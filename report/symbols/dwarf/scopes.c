#include "report/symbols/dwarf/scopes.h"

struct inner_range {
    struct glh_interval range;
    struct glh_scope *scope;
};

static struct glh_scope *new_scope(Dwarf_Die *die, struct glh_scope *parent)
{
    struct glh_scope *scope = g_new0(struct glh_scope, 1);
    scope->die = *die;
    scope->parent = parent;
    scope->function = parent && dwarf_tag(die) == DW_TAG_lexical_block ? parent->function : scope;
    return scope;
}

static void free_scope(void *pointer)
{
    struct glh_scope *scope = pointer;
    g_clear_pointer(&scope->inner, g_array_unref);
    g_clear_pointer(&scope->children, g_ptr_array_unref);
    g_clear_pointer(&scope->bindings, g_array_unref);
    g_free(scope);
}

/* Such a block's contents count as those of the enclosing scope. */
static bool is_block_without_code(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_lexical_block && !dwarf_hasattr(die, DW_AT_low_pc) &&
           !dwarf_hasattr(die, DW_AT_ranges);
}

static void add_child(struct glh_scope *scope, Dwarf_Die *die)
{
    struct glh_scope *child = new_scope(die, scope);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct glh_code_entry));
    g_ptr_array_add(scope->children, child);
    glh_debug_add_ranges(entries, die);
    GLH_EACH (struct glh_code_entry, entry, entries)
        g_array_append_vals(scope->inner, &(struct inner_range){entry->range, child}, 1);
}

static void add_children(struct glh_scope *scope, Dwarf_Die *die, int depth)
{
    GLH_EACH_CHILD (child, die) {
        int tag = dwarf_tag(&child);
        if (is_block_without_code(&child) && depth < GLH_MAX_NESTING)
            add_children(scope, &child, depth + 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            add_child(scope, &child);
    }
}

static struct glh_scope *child_at(struct glh_scope *scope, uint64_t address)
{
    if (!scope->inner) {
        scope->inner = g_array_new(FALSE, FALSE, sizeof(struct inner_range));
        scope->children = g_ptr_array_new_with_free_func(free_scope);
        add_children(scope, &scope->die, 0);
        g_array_sort(scope->inner, glh_interval_order);
    }
    /* gcc lets the ranges of siblings overlap, so the nearest need not be the one. */
    enum { OVERLAPS = 4 };
    size_t before = glh_intervals_before(scope->inner, address);
    for (size_t back = 1; back <= MIN(before, OVERLAPS); back++) {
        struct inner_range *inner = &g_array_index(scope->inner, struct inner_range, before - back);
        if (address < inner->range.end)
            return inner->scope;
    }
    return NULL;
}

struct glh_scope *glh_scope_at(glh_binary *binary, uint64_t address)
{
    struct glh_debug *debug = glh_binary_debug(binary);
    Dwarf_Die function;
    if (!debug || !glh_debug_function(debug, address, &function))
        return NULL;
    GHashTable *functions = glh_binary_cache(binary, "scopes", free_scope);
    struct glh_scope *scope = g_hash_table_lookup(functions, function.addr);
    if (!scope) {
        scope = new_scope(&function, NULL);
        g_hash_table_insert(functions, function.addr, scope);
    }
    for (struct glh_scope *inner; (inner = child_at(scope, address));)
        scope = inner;
    return scope;
}

bool glh_scope_is_system(glh_binary *binary, struct glh_scope *scope)
{
    return glh_name_is(GLH_SYSTEM_SOURCE,
                       glh_debug_file(binary->debug, &scope->function->die, DW_AT_decl_file));
}

struct glh_slot glh_slot_in_frame(glh_binary *binary, uint64_t code, struct glh_slot slot)
{
    int64_t to_cfa = 0;
    const struct glh_machine *machine = glh_binary_machine(binary);
    if (machine && (slot.base == machine->stack || slot.base == machine->frame) &&
        glh_image_cfa(glh_binary_image(binary), code, slot.base, &to_cfa))
        return (struct glh_slot){GLH_CFA, slot.offset - to_cfa};
    return slot;
}

static bool is_register(const Dwarf_Op *step)
{
    return step->atom >= DW_OP_reg0 && step->atom <= DW_OP_reg31;
}

static uint8_t frame_base(struct glh_scope *scope)
{
    while (scope->parent)
        scope = scope->parent;
    Dwarf_Attribute base;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&scope->die, DW_AT_frame_base, &base), &steps, &count) ||
        count != 1)
        return GLH_NO_REGISTER;
    if (steps->atom == DW_OP_call_frame_cfa)
        return GLH_CFA;
    return is_register(steps) ? steps->atom - DW_OP_reg0 : GLH_NO_REGISTER;
}

struct expression {
    Dwarf_Attribute *location;
    uint8_t frame_base;
    Dwarf_Op *steps;
    size_t count;
};

static bool read_argument(const struct expression *from, struct glh_binding *binding)
{
    Dwarf_Attribute inner;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_getlocation_attr(from->location, from->steps, &inner) ||
        dwarf_getlocation(&inner, &steps, &count) || count != 1 || !is_register(steps))
        return false;
    binding->storage = GLH_AS_ARGUMENT;
    binding->slot.base = steps->atom - DW_OP_reg0;
    return true;
}

static bool read_first_step(const struct expression *from, struct glh_binding *binding)
{
    Dwarf_Op *step = from->steps;
    uint64_t address = 0;
    binding->storage = GLH_IN_MEMORY;
    binding->slot = (struct glh_slot){GLH_NO_REGISTER, (int64_t)step->number};
    if (is_register(step)) {
        binding->storage = GLH_AS_VALUE;
        binding->slot = (struct glh_slot){step->atom - DW_OP_reg0, 0};
    } else if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31) {
        binding->slot.base = step->atom - DW_OP_breg0;
    } else if (step->atom == DW_OP_fbreg) {
        binding->slot.base = from->frame_base;
    } else if (step->atom == DW_OP_entry_value || step->atom == DW_OP_GNU_entry_value) {
        binding->slot.offset = 0;
        return read_argument(from, binding);
    } else if (step->atom == DW_OP_implicit_pointer || step->atom == DW_OP_GNU_implicit_pointer) {
        binding->storage = GLH_AS_ALIAS;
        binding->slot.offset = (int64_t)step->number2;
        return !dwarf_getlocation_die(from->location, step, &binding->alias);
    } else if (glh_pushed_number(from->location, step, &address)) {
        binding->slot = (struct glh_slot){GLH_ABSOLUTE, (int64_t)address};
    }
    return binding->slot.base != GLH_NO_REGISTER;
}

/* Knows the few shapes that compilers give to pointers and to variables in a frame. */
static bool read_piece(const struct expression *from, struct glh_binding *binding)
{
    if (!from->count || !read_first_step(from, binding))
        return false;
    for (Dwarf_Op *step = from->steps + 1; step < from->steps + from->count; step++) {
        enum glh_storage *storage = &binding->storage;
        if (step->atom == DW_OP_plus_uconst && *storage != GLH_BY_POINTER)
            binding->slot.offset += (int64_t)step->number;
        else if (step->atom == DW_OP_deref && *storage == GLH_IN_MEMORY)
            *storage = GLH_BY_POINTER;
        else if (step->atom == DW_OP_stack_value && *storage == GLH_IN_MEMORY)
            *storage = GLH_AS_VALUE;
        else if (step->atom == DW_OP_stack_value && *storage == GLH_BY_POINTER)
            *storage = GLH_IN_MEMORY;
        else if (step->atom != DW_OP_stack_value && step->atom != DW_OP_GNU_uninit)
            return false;
    }
    return true;
}

static void add_pieces(GArray *bindings, struct expression whole, struct glh_binding binding)
{
    struct expression piece = whole;
    for (Dwarf_Op *step = whole.steps, *end = step + whole.count; step <= end; step++) {
        if (step < end && step->atom != DW_OP_piece)
            continue;
        piece.count = step - piece.steps;
        if (step < end)
            binding.bytes = step->number;
        if (read_piece(&piece, &binding))
            g_array_append_val(bindings, binding);
        binding.piece_offset += binding.bytes;
        piece.steps = step + 1;
    }
}

static void add_variable(GArray *bindings, Dwarf_Die *variable, uint8_t base)
{
    Dwarf_Attribute location;
    Dwarf_Die type;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        !glh_die_follow(variable, DW_AT_type, &type))
        return;
    struct glh_binding binding = {.variable = *variable, .bytes = glh_die_bytes(&type)};
    struct expression whole = {.location = &location, .frame_base = base};
    Dwarf_Addr list_base = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&location, next, &list_base, &binding.range.start,
                                    &binding.range.end, &whole.steps, &whole.count)) > 0;)
        if (whole.count)
            add_pieces(bindings, whole, binding);
}

static void add_variables(GArray *bindings, Dwarf_Die *die, uint8_t base, int depth)
{
    GLH_EACH_CHILD (child, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(bindings, &child, base);
        else if (is_block_without_code(&child) && depth < GLH_MAX_NESTING)
            add_variables(bindings, &child, base, depth + 1);
    }
}

GArray *glh_scope_bindings(struct glh_scope *scope)
{
    if (!scope->bindings) {
        scope->bindings = g_array_new(FALSE, FALSE, sizeof(struct glh_binding));
        add_variables(scope->bindings, &scope->die, frame_base(scope), 0);
    }
    return scope->bindings;
}

bool glh_scope_within(const struct glh_scope *scope, const struct glh_scope *outer)
{
    while (scope && scope != outer)
        scope = scope->parent;
    return scope;
}

static void add_live(struct glh_scope *scope, uint64_t address, GArray *live)
{
    GLH_EACH (struct glh_binding, binding, glh_scope_bindings(scope))
        if (glh_interval_holds(binding->range, address))
            g_array_append_vals(live, &(struct glh_live){binding, scope}, 1);
}

void glh_scope_live(glh_binary *binary, uint64_t address, struct glh_scope *also, GArray *live)
{
    struct glh_scope *innermost = glh_scope_at(binary, address);
    g_array_set_size(live, 0);
    for (; also && !glh_scope_within(innermost, also); also = also->parent)
        add_live(also, address, live);
    for (struct glh_scope *scope = innermost; scope; scope = scope->parent)
        add_live(scope, address, live);
}
