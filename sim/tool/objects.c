#include "sim/tool/objects.h"

#include "sim/tool/modules.h"

enum { TOKEN_TARGET_SHIFT = 28 };

/* No allocator uses the bytes that round a block up to a word, and whole words can be cached. */
static struct glh_guest_ranges layers[GLH_ALL_LAYERS] = {
    [GLH_LAYER_POOL] = {.has_small = true}, [GLH_LAYER_HEAP] = {.has_small = true, .end_mask = 7}};

static glh_change_observer *observer;

void glh_objects_observe(glh_change_observer *changed)
{
    observer = changed;
}

static bool is_small_heap_block(int layer, uint64_t bytes)
{
    return layer == GLH_LAYER_HEAP && bytes < GLH_SMALL_RANGE_BYTES;
}

void glh_objects_add(int layer, struct glh_guest_range range)
{
    if (!range.bytes)
        return;
    glh_ranges_add(&layers[layer], range);
    observer((struct glh_guest_span){range.start, range.start + range.bytes},
             !is_small_heap_block(layer, range.bytes));
}

void glh_objects_remove(int layer, uint64_t start, uint64_t bytes)
{
    if (layer == GLH_LAYER_MAPPING)
        glh_ranges_carve(&layers[layer], (struct glh_guest_span){start, start + bytes});
    else
        bytes = glh_ranges_remove(&layers[layer], start);
    observer((struct glh_guest_span){start, start + bytes}, !is_small_heap_block(layer, bytes));
}

uint32_t glh_objects_owner_in(int layer, uint64_t address)
{
    return glh_ranges_owner(&layers[layer], address);
}

static void name_owned(struct glh_object_at *object, enum glh_target target, uint32_t owner)
{
    object->object_id = glh_object_id_owned(target, owner);
    object->token = (uint32_t)target << TOKEN_TARGET_SHIFT | owner;
}

static void name_variable(struct glh_object_at *object, enum glh_target target, uint64_t address)
{
    struct glh_guest_module *module = glh_module_numbered(object->range.owner);
    if (module->is_ours || module->is_only_for_us) {
        name_owned(object, GLH_TARGET_UNKNOWN, 0);
        return;
    }
    if (target == GLH_TARGET_GLOBAL)
        object->range.start = module->record.bias;
    uint64_t base = object->range.start;
    struct glh_guest_span span;
    object->token = (uint32_t)target << TOKEN_TARGET_SHIFT |
                    glh_module_variable(module, target, address - base, &span);
    object->object_id = glh_object_id_variable(target, module->number, span.start);
    glh_span_narrow(&object->extent, base + span.start, base + span.end);
}

static void name_rest(struct glh_object_at *object, uint64_t address)
{
    bool is_in_brk = address >= VG_(brk_base) && address < VG_PGROUNDUP(VG_(brk_limit));
    bool is_in_heap = is_in_brk || glh_ranges_are_near(&layers[GLH_LAYER_HEAP], address);
    name_owned(object, is_in_heap ? GLH_TARGET_ALLOCATOR : GLH_TARGET_UNKNOWN, 0);
    glh_span_narrow(&object->extent, VG_PGROUNDDN(address), VG_PGROUNDDN(address) + VKI_PAGE_SIZE);
    object->range = (struct glh_guest_range){0};
}

struct glh_object_at glh_object_at(uint64_t address)
{
    struct glh_object_at object = {.extent = {0, UINT64_MAX}};
    int layer = 0;
    while (layer < GLH_ALL_LAYERS &&
           !glh_ranges_find(&layers[layer], address, &object.range, &object.extent))
        layer++;
    object.is_stable = layer == GLH_LAYER_HEAP ? !is_small_heap_block(layer, object.range.bytes)
                                               : layer >= GLH_LAYER_COUNT && layer < GLH_ALL_LAYERS;
    if (layer < GLH_LAYER_COUNT)
        name_owned(&object, GLH_TARGET_BLOCK, object.range.owner);
    else if (layer == GLH_LAYER_TLS)
        name_variable(&object, GLH_TARGET_THREAD_LOCAL, address);
    else if (layer == GLH_LAYER_MODULE)
        name_variable(&object, GLH_TARGET_GLOBAL, address);
    else if (layer == GLH_LAYER_STACK)
        name_owned(&object, GLH_TARGET_STACK, 0);
    else
        name_rest(&object, address);
    return object;
}
