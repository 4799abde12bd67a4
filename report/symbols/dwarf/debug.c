#include "report/symbols/dwarf/debug.h"

#include <string.h>

#include "report/symbols/dwarf/split.h"

/* An entry that gives its name to those inside it. The range is of libdw's pointers. */
struct container {
    struct glh_interval range;
    Dwarf_Die die;
    int parent;
};

struct unit {
    GArray *functions;  /* struct glh_code_entry */
    GArray *containers; /* in the order of the file */
};

struct unit_reader {
    struct glh_debug *debug;
    struct unit *unit;
};

static void free_unit(void *pointer)
{
    struct unit *unit = pointer;
    g_array_unref(unit->functions);
    g_array_unref(unit->containers);
    g_free(unit);
}

static int address_order(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return GLH_ORDER((uintptr_t)left, (uintptr_t)right);
}

void glh_debug_add_ranges(GArray *entries, Dwarf_Die *die)
{
    struct glh_code_entry entry = {.die = *die};
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(die, next, &base, &entry.range.start, &entry.range.end)) > 0;)
        if (entry.range.start > 1 && entry.range.start < entry.range.end) /* else discarded code */
            g_array_append_val(entries, entry);
}

static void note_unit(struct glh_debug *debug, Dwarf_Die *root)
{
    int language = dwarf_srclang(root);
    debug->is_all_c &= language <= 0 || glh_language_of_dwarf(language) == GLH_C;
    glh_debug_add_ranges(debug->code_units, root);
}

static void free_debug(void *pointer)
{
    struct glh_debug *debug = pointer;
    if (!debug)
        return;
    g_array_unref(debug->code_units);
    g_hash_table_unref(debug->units);
    g_tree_unref(debug->statics[0]);
    g_tree_unref(debug->statics[1]);
    g_hash_table_unref(debug->records);
    g_hash_table_unref(debug->commons);
    g_hash_table_unref(debug->paths);
    g_hash_table_unref(debug->types);
    g_hash_table_unref(debug->splits);
    glh_dwarf_close(&debug->parts);
    g_free(debug);
}

static struct glh_debug *new_debug(glh_binary *binary)
{
    struct glh_debug *debug = g_new0(struct glh_debug, 1);
    *debug = (struct glh_debug){
        .splits = g_hash_table_new(NULL, NULL),
        .code_units = g_array_new(FALSE, FALSE, sizeof(struct glh_code_entry)),
        .units = g_hash_table_new_full(NULL, NULL, NULL, free_unit),
        .statics = {g_tree_new_full(address_order, NULL, NULL, g_free),
                    g_tree_new_full(address_order, NULL, NULL, g_free)},
        .records =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        .commons = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .paths = g_hash_table_new(NULL, NULL),
        .types = g_hash_table_new(NULL, NULL),
        .is_all_c = true,
    };
    glh_dwarf_open(&debug->parts, binary);
    /* Each unit's first entry says what .debug_aranges would, which clang does not write. */
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         !dwarf_get_units(debug->parts.dwarf, unit, &unit, NULL, NULL, &root, NULL);)
        if (root.addr)
            note_unit(debug, &root);
    g_array_sort(debug->code_units, glh_interval_order);
    if (!debug->code_units->len)
        g_clear_pointer(&debug, free_debug);
    return debug;
}

struct glh_debug *glh_binary_debug(glh_binary *binary)
{
    if (binary->debug)
        return binary->debug;
    glh_binary_image(binary);
    GHashTable *opened = glh_binary_cache(binary, "dwarf", free_debug);
    /* A runtime's lines are of little use, and inflating them would dwarf the rest of a report. */
    if (!g_hash_table_size(opened)) {
        if (!glh_is_runtime(binary))
            binary->debug = new_debug(binary);
        g_hash_table_insert(opened, binary, binary->debug);
    }
    return binary->debug;
}

struct static_piece {
    Dwarf_Die variable;
    uint64_t offset; /* in the variable */
};

static void add_static(GTree *statics, uint64_t address, struct static_piece piece)
{
    if (!g_tree_lookup(statics, GSIZE_TO_POINTER(address)))
        g_tree_insert(statics, GSIZE_TO_POINTER(address), g_memdup2(&piece, sizeof piece));
}

static void note_static(struct glh_debug *debug, Dwarf_Die *variable)
{
    bool per_thread = false;
    uint64_t address = 0, offset = 0;
    if (!glh_static_address(variable, &address, &per_thread)) {
        for (size_t i = 0; glh_static_piece(variable, i, &address, &offset); i++)
            add_static(debug->statics[false], address, (struct static_piece){*variable, offset});
        return;
    }
    /* A thread-local that the linker discarded has offset 0, as the first live one has. */
    const struct glh_symbol *first =
        glh_intervals_find(debug->parts.binary->image.thread_symbols, 0);
    if (address || (first && strstr(first->name, dwarf_diename(variable) ?: "")))
        add_static(debug->statics[per_thread], address, (struct static_piece){*variable});
}

static void note_record(struct glh_debug *debug, Dwarf_Die *record)
{
    const char *name = dwarf_hasattr(record, DW_AT_byte_size) ? dwarf_diename(record) : NULL;
    if (!name)
        return;
    GArray *definitions = g_hash_table_lookup(debug->records, name);
    if (!definitions) {
        definitions = g_array_new(FALSE, FALSE, sizeof *record);
        g_hash_table_insert(debug->records, (char *)name, definitions);
    }
    g_array_append_val(definitions, *record);
}

static void note_common(struct glh_debug *debug, Dwarf_Die *block)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr(block, DW_AT_linkage_name, &attribute)) ?: dwarf_diename(block);
    if (symbol && !g_hash_table_contains(debug->commons, symbol))
        g_hash_table_insert(debug->commons, (char *)symbol, g_memdup2(block, sizeof *block));
}

static uint64_t read_children(struct unit_reader *reader, Dwarf_Die *die, int parent, int depth);

static uint64_t read_container(struct unit_reader *reader, Dwarf_Die *die, int parent, int depth)
{
    GArray *containers = reader->unit->containers;
    struct container container = {{(uintptr_t)die->addr + 1, 0}, *die, parent};
    int index = containers->len;
    g_array_append_val(containers, container);
    uint64_t last = read_children(reader, die, index, depth);
    g_array_index(containers, struct container, index).range.end = last + 1;
    return last;
}

/* Returns the pointer of the last entry that it looked at. */
static uint64_t read_entry(struct unit_reader *reader, Dwarf_Die *die, int parent, int depth)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_variable:
        note_static(reader->debug, die);
        break;
    case DW_TAG_subprogram:
        if (dwarf_hasattr(die, DW_AT_declaration))
            break;
        glh_debug_add_ranges(reader->unit->functions, die);
        return read_container(reader, die, parent, depth);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        note_record(reader->debug, die);
        return read_container(reader, die, parent, depth);
    case DW_TAG_namespace:
    case DW_TAG_module:
        return read_container(reader, die, parent, depth);
    case DW_TAG_common_block:
        note_common(reader->debug, die);
        return read_container(reader, die, parent, depth);
    case DW_TAG_lexical_block:
        return read_children(reader, die, parent, depth);
    default:
        break;
    }
    return (uintptr_t)die->addr;
}

static uint64_t read_children(struct unit_reader *reader, Dwarf_Die *die, int parent, int depth)
{
    uint64_t last = (uintptr_t)die->addr;
    if (depth < GLH_MAX_NESTING)
        GLH_EACH_CHILD (child, die)
            last = read_entry(reader, &child, parent, depth + 1);
    return last;
}

static Dwarf_CU *split_half(struct glh_debug *debug, Dwarf_CU *skeleton)
{
    Dwarf_Die split;
    if (!g_hash_table_contains(debug->splits, skeleton))
        g_hash_table_insert(debug->splits, skeleton,
                            glh_split_unit(&debug->parts, skeleton, &split) ? split.cu : NULL);
    return g_hash_table_lookup(debug->splits, skeleton);
}

size_t glh_debug_count_missing(struct glh_debug *debug)
{
    uint8_t kind = 0;
    for (Dwarf_CU *unit = NULL;
         !dwarf_get_units(debug->parts.dwarf, unit, &unit, NULL, &kind, NULL, NULL);)
        if (kind == DW_UT_skeleton)
            split_half(debug, unit);
    return g_hash_table_size(debug->parts.missing);
}

/* Reads the unit that holds `die`, or its split half. */
static struct unit *read_unit(struct glh_debug *debug, Dwarf_Die *die)
{
    struct unit *unit = g_hash_table_lookup(debug->units, die->cu);
    if (unit)
        return unit;
    uint8_t kind = 0;
    Dwarf_Die root = {0};
    dwarf_cu_info(die->cu, NULL, &kind, &root, NULL, NULL, NULL, NULL);
    Dwarf_CU *split = kind == DW_UT_skeleton ? split_half(debug, die->cu) : NULL;
    if (split && split != die->cu)
        return read_unit(debug, &(Dwarf_Die){.cu = split});
    unit = g_new(struct unit, 1);
    unit->functions = g_array_new(FALSE, FALSE, sizeof(struct glh_code_entry));
    unit->containers = g_array_new(FALSE, FALSE, sizeof(struct container));
    g_hash_table_insert(debug->units, die->cu, unit);
    if (root.addr && !debug->parts.has_only_lines)
        read_children(&(struct unit_reader){debug, unit}, &root, -1, 0);
    g_array_sort(unit->functions, glh_interval_order);
    return unit;
}

static bool find_entry(GArray *entries, uint64_t address, Dwarf_Die *die)
{
    const struct glh_code_entry *entry = glh_intervals_find(entries, address);
    if (entry)
        *die = entry->die;
    return entry;
}

bool glh_debug_unit(struct glh_debug *debug, uint64_t address, Dwarf_Die *unit)
{
    return find_entry(debug->code_units, address, unit);
}

bool glh_debug_function(struct glh_debug *debug, uint64_t address, Dwarf_Die *function)
{
    Dwarf_Die unit;
    return glh_debug_unit(debug, address, &unit) &&
           find_entry(read_unit(debug, &unit)->functions, address, function);
}

/* The unit with the greatest start not past `offset`, in .debug_info or in .debug_addr. */
static void read_unit_at(struct glh_debug *debug, bool in_address_table, uint64_t offset)
{
    Dwarf_Die root, best = {0};
    uint64_t best_start = 0;
    for (Dwarf_CU *unit = NULL;
         !dwarf_get_units(debug->parts.dwarf, unit, &unit, NULL, NULL, &root, NULL);) {
        uint64_t start = dwarf_dieoffset(&root);
        if (in_address_table)
            start = glh_die_number(&root, DW_AT_addr_base,
                                   glh_die_number(&root, DW_AT_GNU_addr_base, UINT64_MAX));
        if (root.addr && start <= offset && (start > best_start || !best.addr)) {
            best = root;
            best_start = start;
        }
    }
    if (best.addr)
        read_unit(debug, &best);
}

static GTreeNode *static_in(GTree *statics, uint64_t start, uint64_t address)
{
    GTreeNode *after = g_tree_upper_bound(statics, GSIZE_TO_POINTER(address));
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(statics);
    return node && (uintptr_t)g_tree_node_key(node) >= start ? node : NULL;
}

/* No table leads from a variable's address to its unit, but the address is written in the unit or
 * in its address table, and a search for those bytes is a hundred times quicker than parsing. */
static void read_units_that_mention(struct glh_debug *debug, bool in_address_table, bool per_thread,
                                    uint64_t address)
{
    uint8_t pattern[1 + sizeof address] = {per_thread ? DW_OP_const8u : DW_OP_addr};
    memcpy(pattern + 1, &address, sizeof address);
    Elf_Data *data =
        glh_elf_data(debug->parts.file.elf, in_address_table ? ".debug_addr" : ".debug_info");
    if (!data)
        return;
    const uint8_t *start = data->d_buf, *end = start + data->d_size;
    for (const uint8_t *at = start;
         !static_in(debug->statics[per_thread], address, address) &&
         (at = memmem(at, end - at, pattern + in_address_table, sizeof pattern - in_address_table));
         at++)
        read_unit_at(debug, in_address_table, at - start);
}

static void read_fortran_units(struct glh_debug *debug, const char *common)
{
    GLH_EACH (struct glh_code_entry, unit, debug->code_units)
        if (!g_hash_table_contains(debug->commons, common) &&
            glh_die_language(&unit->die) == GLH_FORTRAN)
            read_unit(debug, &unit->die);
}

/* When it optimises, gfortran gives the members no addresses. They lie in order, each aligned to
 * its element. */
static void lay_out_common(struct glh_debug *debug, GTree *statics, const struct glh_symbol *symbol)
{
    enum { MOST_ALIGNED = 8 };
    read_fortran_units(debug, symbol->name);
    Dwarf_Die *block = g_hash_table_lookup(debug->commons, symbol->name), type, element;
    uint64_t address = symbol->range.start;
    GLH_EACH_CHILD (member, block) {
        if (!glh_die_bare_type(&member, &type))
            break;
        if (dwarf_tag(&type) != DW_TAG_array_type || !glh_die_bare_type(&type, &element))
            element = type;
        uint64_t alignment = dwarf_tag(&element) == DW_TAG_string_type
                                 ? 1
                                 : CLAMP(glh_die_bytes(&element), 1, MOST_ALIGNED);
        address += -address % alignment;
        add_static(statics, address, (struct static_piece){member});
        address += glh_die_bytes(&type);
    }
}

bool glh_debug_static(struct glh_debug *debug, bool per_thread, const struct glh_symbol *symbol,
                      uint64_t address, Dwarf_Die *variable, uint64_t *start)
{
    GTree *statics = debug->statics[per_thread];
    uint64_t first = symbol->range.start;
    read_units_that_mention(debug, true, per_thread, first);
    read_units_that_mention(debug, false, per_thread, first);
    if (g_str_has_suffix(symbol->name, "_") && !static_in(statics, first, first))
        lay_out_common(debug, statics, symbol);
    GTreeNode *node = static_in(statics, first, address);
    if (node) {
        const struct static_piece *piece = g_tree_node_value(node);
        *variable = piece->variable;
        *start = (uintptr_t)g_tree_node_key(node) - piece->offset;
    }
    return node;
}

bool glh_debug_parent(struct glh_debug *debug, Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die declaration = glh_die_declaration(die);
    GArray *containers = read_unit(debug, &declaration)->containers;
    uint64_t at = (uintptr_t)declaration.addr;
    for (int index = (int)glh_intervals_before(containers, at) - 1; index >= 0;) {
        const struct container *container = &g_array_index(containers, struct container, index);
        if (at < container->range.end) {
            *parent = container->die;
            return true;
        }
        index = container->parent;
    }
    return false;
}

const struct glh_language *glh_debug_language(struct glh_debug *debug, Dwarf_Die *die)
{
    Dwarf_Die unit, declaration = glh_die_declaration(die);
    int code = dwarf_diecu(&declaration, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    /* The units that dwz shares have no language. */
    return glh_language(code <= 0 && debug->is_all_c ? GLH_C : glh_language_of_dwarf(code));
}

static bool find_definition(struct glh_debug *debug, const char *name, Dwarf_Die *type)
{
    GArray *definitions = g_hash_table_lookup(debug->records, dwarf_diename(type));
    for (size_t i = 0; definitions && i < definitions->len; i++) {
        Dwarf_Die candidate = g_array_index(definitions, Dwarf_Die, i);
        if (glh_debug_name(debug, &candidate) == name) {
            *type = candidate;
            return true;
        }
    }
    return false;
}

void glh_debug_complete(struct glh_debug *debug, Dwarf_Die *type)
{
    if (!glh_die_is_record(type) || !dwarf_hasattr(type, DW_AT_declaration))
        return;
    const char *name = glh_debug_name(debug, type);
    if (!name || find_definition(debug, name, type) || glh_name_is(GLH_STANDARD_NAME, name))
        return;
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; !debug->is_read_whole;) {
        debug->is_read_whole =
            dwarf_get_units(debug->parts.dwarf, unit, &unit, NULL, NULL, &root, NULL);
        if (debug->is_read_whole || !root.addr || g_hash_table_contains(debug->units, unit))
            continue;
        read_unit(debug, &root);
        if (find_definition(debug, name, type))
            return;
    }
}
