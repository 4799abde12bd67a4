#include "report/trace/trace.h"

#include "format/sim_ids.h"
#include "report/symbols/lang/language.h"
#include "report/trace/names.h"

enum { ADDRESS_DIGITS = 9, MOST_TYPE_BYTES = 64 << 10, MOST_MEMBERS = 1000 };

/* Names are interned. */
struct block {
    const char *name;
    uint64_t instance;
};

struct owner {
    const char *name;
    enum glh_layer layer;
    const struct glh_allocation *allocation; /* NULL unless its type is known */
};

struct glh_trace_view {
    glh_trace_code *code;
    GHashTable *owners;    /* struct owner, by id */
    GHashTable *blocks;    /* struct block, by block_key */
    GHashTable *instances; /* how many blocks have had each name */
    bool names_members;
};

static glh_trace_view *view_with(glh_trace_code *code)
{
    glh_trace_view *view = g_new(glh_trace_view, 1);
    *view = (glh_trace_view){code, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             g_hash_table_new(NULL, NULL)};
    return view;
}

glh_trace_view *glh_trace_view_new(glh_symbolizer *symbolizer, const char *function,
                                   bool names_members)
{
    glh_trace_view *view = view_with(glh_trace_code_new(symbolizer, function));
    view->names_members = names_members;
    return view;
}

/* Values of no size are numbers. */
static void copy_table(GHashTable *to, GHashTable *from, size_t value_bytes)
{
    GHashTableIter entries;
    void *key, *value;
    for (g_hash_table_iter_init(&entries, from); g_hash_table_iter_next(&entries, &key, &value);)
        g_hash_table_insert(to, key, value_bytes ? g_memdup2(value, value_bytes) : value);
}

glh_trace_view *glh_trace_view_copy(const glh_trace_view *parent)
{
    glh_trace_view *view = view_with(glh_trace_code_copy(parent->code));
    view->names_members = parent->names_members;
    copy_table(view->owners, parent->owners, sizeof(struct owner));
    copy_table(view->blocks, parent->blocks, sizeof(struct block));
    copy_table(view->instances, parent->instances, 0);
    return view;
}

void glh_trace_view_free(glh_trace_view *view)
{
    glh_trace_code_free(view->code);
    g_hash_table_unref(view->owners);
    g_hash_table_unref(view->blocks);
    g_hash_table_unref(view->instances);
    g_free(view);
}

static void *block_key(uint64_t start, enum glh_layer layer)
{
    return GSIZE_TO_POINTER(start * GLH_LAYER_COUNT + layer);
}

/* printf would take most of the time. */
static inline void append_number(GString *text, uint64_t number, unsigned base, int least_digits)
{
    char digits[24], *end = digits + sizeof digits, *first = end;
    for (; number || end - first < least_digits; number /= base)
        *--first = "0123456789abcdef"[number % base];
    g_string_append_len(text, first, end - first);
}

static void append_block(const glh_trace_view *view, const struct glh_trace_event *event,
                         const struct owner *owner, GString *text)
{
    const struct block *block =
        g_hash_table_lookup(view->blocks, block_key(event->base, owner->layer));
    g_string_append(text, owner->layer == GLH_LAYER_MAPPING ? " M-" : " H-");
    append_number(text, block ? block->instance : 0, 10, 1);
    g_string_append_c(text, ' ');
    g_string_append(text, owner->name);
    g_string_append_c(text, '.');
    append_number(text, event->address - event->base, 10, 1);
}

static bool append_element(const struct glh_trace_event *event, const struct owner *owner,
                           GString *text)
{
    const struct glh_allocation *allocation = owner->allocation;
    int64_t offset = (int64_t)(event->address - event->base);
    int64_t inside = allocation ? glh_allocation_offset(allocation, offset) : -1;
    if (inside < 0)
        return false;
    g_string_append(text, " HS ");
    g_string_append(text, owner->name);
    uint64_t index =
        (uint64_t)(offset - allocation->first_element - inside) / allocation->type->bytes;
    glh_type_language(allocation->type)->append_indexes(text, &index, 1);
    glh_trace_append_path(allocation->type, (uint64_t)inside, text);
    return true;
}

static char segment_of(enum glh_target target, const struct owner *owner)
{
    switch (target) {
    case GLH_TARGET_BLOCK:
        return owner && owner->layer == GLH_LAYER_MAPPING ? 'M' : 'H';
    case GLH_TARGET_ALLOCATOR:
        return 'H';
    case GLH_TARGET_STACK:
        return 'S';
    case GLH_TARGET_GLOBAL:
    case GLH_TARGET_THREAD_LOCAL:
        return 'G';
    default:
        return 'M';
    }
}

static bool add_access(glh_trace_view *view, const struct glh_trace_event *event, GString *text)
{
    const char *function = glh_trace_function_at(view->code, event->place);
    if (!function)
        return false;
    const struct owner *owner = event->target == GLH_TARGET_BLOCK
                                    ? g_hash_table_lookup(view->owners, (void *)event->holder)
                                    : NULL;
    g_string_append_c(text, "?LSM"[event->access & (GLH_READ | GLH_WRITE)]);
    g_string_append_c(text, ' ');
    append_number(text, event->address, 16, ADDRESS_DIGITS);
    g_string_append_c(text, ' ');
    append_number(text, event->size, 10, 1);
    g_string_append_c(text, ' ');
    append_number(text, event->thread, 10, 1);
    const char segment[] = {' ', segment_of(event->target, owner), ' '};
    g_string_append_len(text, segment, sizeof segment);
    g_string_append(text, function);
    if (!owner)
        glh_trace_append_variable(view->code, event, text);
    else if (!view->names_members || !append_element(event, owner, text))
        append_block(view, event, owner, text);
    g_string_append_c(text, '\n');
    return true;
}

static void add_members(const struct owner *owner, GString *text)
{
    const struct glh_allocation *allocation = owner->allocation;
    const struct glh_type *type = allocation->type;
    uint64_t stride = allocation->is_header || type->is_open_ended ? 0 : type->bytes;
    uint64_t end = type->member_count ? MIN(type->bytes, MOST_TYPE_BYTES) : 0;
    struct glh_field field, next;
    for (uint64_t start = 0, count = 0, at; start < end && count < MOST_MEMBERS; start = at) {
        at = start + 1;
        if (!glh_type_field(type, start, &field))
            continue;
        while (at < end && glh_type_field(type, at, &next) && g_str_equal(next.name, field.name))
            at++;
        g_string_append_printf(text, "X MEMBER %s %lu %lu %lu %s\n", owner->name,
                               allocation->first_element + start, at - start, stride,
                               glh_trace_word(field.name));
        count++;
    }
}

static void find_type(glh_trace_view *view, struct owner *owner, const uint64_t *calls,
                      GString *text)
{
    const struct glh_allocation *allocation = glh_trace_allocation(view->code, calls);
    if (!allocation->type || !allocation->type->bytes || allocation->first_element < 0)
        return;
    owner->allocation = allocation;
    if (!g_hash_table_contains(view->instances, owner->name))
        add_members(owner, text);
}

static void add_owner(glh_trace_view *view, const struct glh_trace_event *event, GString *text)
{
    struct owner *owner = g_new0(struct owner, 1);
    if (event->access)
        owner->name = glh_trace_word((const char *)(event + 1));
    else if (event->target == GLH_LAYER_MAPPING)
        owner->name = "mmap_block";
    else
        owner->name = glh_trace_site_name(view->code, (const uint64_t *)(event + 1));
    if (!event->access && event->target != GLH_LAYER_MAPPING)
        find_type(view, owner, (const uint64_t *)(event + 1), text);
    owner->layer = event->target;
    g_hash_table_insert(view->owners, (void *)event->holder, owner);
}

static void remove_block(glh_trace_view *view, const struct glh_trace_event *event, GString *text)
{
    void *key = block_key(event->address, event->target);
    const struct block *block = g_hash_table_lookup(view->blocks, key);
    if (block && event->target != GLH_LAYER_MAPPING)
        g_string_append_printf(text, "X %u FREE %09lx %s %lu\n", event->thread, event->address,
                               block->name, block->instance);
    g_hash_table_remove(view->blocks, key);
}

static void add_block(glh_trace_view *view, const struct glh_trace_event *event, GString *text)
{
    const struct owner *owner = g_hash_table_lookup(view->owners, (void *)event->holder);
    if (!owner)
        return;
    remove_block(view, event, text);
    struct block block = {owner->name,
                          (uintptr_t)g_hash_table_lookup(view->instances, owner->name)};
    g_hash_table_insert(view->instances, (void *)owner->name, (void *)(block.instance + 1));
    g_hash_table_insert(view->blocks, block_key(event->address, event->target),
                        g_memdup2(&block, sizeof block));
    const char *keyword = event->access == GLH_FROM_CALLOC    ? "CALLOC"
                          : event->access == GLH_FROM_REALLOC ? "REALLOC"
                                                              : "MALLOC";
    if (event->target == GLH_LAYER_MAPPING)
        g_string_append_printf(text, "X MMAP %09lx %lu\n", event->address, event->base);
    else
        g_string_append_printf(text, "X %u %s %09lx %lu %s %lu\n", event->thread, keyword,
                               event->address, event->base, block.name, block.instance);
}

static void add_entry(glh_trace_view *view, const struct glh_trace_event *event, GString *text)
{
    const char *function = glh_trace_function_at(view->code, event->place);
    if (function)
        g_string_append_printf(text, "X FN_ENTRY %09lx %s\n", glh_instruction_address(event->place),
                               function);
}

bool glh_trace_view_add(glh_trace_view *view, uint32_t pid, const struct glh_trace_event *event,
                        GString *text)
{
    const char *extra = (const char *)(event + 1);
    switch ((enum glh_trace_kind)event->kind) {
    case GLH_TRACE_ACCESS:
        return add_access(view, event, text);
    case GLH_TRACE_START:
        g_string_append_printf(text, "X START %lu:%u at %lu\n", event->holder, pid, event->place);
        break;
    case GLH_TRACE_FORK:
        g_string_append_printf(text, "X FORK %u at %lu\n", pid, event->place);
        break;
    case GLH_TRACE_END:
        g_string_append_printf(text, "X END %u at %lu\n", pid, event->place);
        break;
    case GLH_TRACE_MODULE:
        glh_trace_code_add_module(view->code, (uint32_t)event->holder, event->base, extra);
        break;
    case GLH_TRACE_OWNER:
        add_owner(view, event, text);
        break;
    case GLH_TRACE_ADD:
        add_block(view, event, text);
        break;
    case GLH_TRACE_REMOVE:
        remove_block(view, event, text);
        break;
    case GLH_TRACE_THREAD:
        g_string_append_printf(text, "X THREAD_CREATE %u:%lu\n", event->thread, event->holder);
        break;
    case GLH_TRACE_ENTRY:
        add_entry(view, event, text);
        break;
    case GLH_TRACE_MARK:
        g_string_append_printf(text, "X MARK %s at %lu\n", glh_trace_word(extra), event->place);
        break;
    }
    return false;
}
