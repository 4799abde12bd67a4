#include "report/symbols/naming/listing.h"

#include "report/symbols/lang/language.h"
#include <stdlib.h>
#include <string.h>

struct jump {
    struct glh_interval to;
    size_t from; /* an index of the steps */
};

static struct glh_listing *read_listing(glh_binary *binary, const struct glh_function_code *code)
{
    struct glh_listing *listing = g_new(struct glh_listing, 1);
    *listing =
        (struct glh_listing){binary, *code, g_array_new(FALSE, FALSE, sizeof(struct glh_step)),
                             g_array_new(FALSE, FALSE, sizeof(struct jump))};
    struct glh_step step;
    for (uint64_t at = code->start;
         at < code->end &&
         glh_decode_step(code->bytes + (at - code->start), code->end - at, at, &step);
         at += step.bytes) {
        struct jump jump = {{step.target, step.target + 1}, listing->steps->len};
        if (step.control == GLH_BRANCHES || step.control == GLH_JUMPS)
            g_array_append_val(listing->jumps, jump);
        g_array_append_val(listing->steps, step);
        listing->can_return |=
            step.control == GLH_RETURNS ||
            (step.control == GLH_JUMPS &&
             !glh_interval_holds((struct glh_interval){code->start, code->end}, step.target));
    }
    g_array_sort(listing->jumps, glh_interval_order);
    return listing;
}

static void free_listing(void *pointer)
{
    struct glh_listing *listing = pointer;
    g_array_unref(listing->steps);
    g_array_unref(listing->jumps);
    g_free(listing);
}

const struct glh_listing *glh_listing_at(glh_binary *binary, uint64_t address)
{
    struct glh_function_code code;
    if (!glh_binary_function(binary, address, &code))
        return NULL;
    GHashTable *listings = glh_binary_cache(binary, "listings", free_listing);
    struct glh_listing *listing = g_hash_table_lookup(listings, GSIZE_TO_POINTER(code.start));
    if (!listing) {
        listing = read_listing(binary, &code);
        g_hash_table_insert(listings, GSIZE_TO_POINTER(code.start), listing);
    }
    return listing;
}

static int place_in_step(const void *address, const void *candidate)
{
    const struct glh_step *step = candidate;
    uint64_t wanted = *(const uint64_t *)address;
    return wanted < step->address ? -1 : wanted - step->address >= step->bytes;
}

const struct glh_step *glh_listing_step(const struct glh_listing *listing, uint64_t address)
{
    if (!listing || !listing->steps->len)
        return NULL;
    return bsearch(&address, listing->steps->data, listing->steps->len, sizeof(struct glh_step),
                   place_in_step);
}

void glh_listing_effect(const struct glh_listing *listing, const struct glh_step *step,
                        struct glh_effect *effect)
{
    glh_decode_effect(listing->code.bytes + (step->address - listing->code.start), step, effect);
}

bool glh_listing_goes_on(const struct glh_listing *listing, const struct glh_step *step)
{
    enum { SMALL_BYTES = 1024 }; /* functions that only give up are short */
    glh_binary *binary = listing->binary;
    struct glh_function_code code;
    if (step->control != GLH_CALLS)
        return step->control == GLH_GOES_ON || step->control == GLH_BRANCHES;
    if (glh_name_is(GLH_NEVER_RETURNS, glh_callee_symbol(binary, step)))
        return false;
    if (step->is_through_slot || !glh_binary_function(binary, step->target, &code) ||
        code.end - code.start > SMALL_BYTES)
        return true;
    return glh_listing_at(binary, step->target)->can_return;
}

size_t glh_listing_before(const struct glh_listing *listing, const struct glh_step *step,
                          const struct glh_step **before, size_t most)
{
    const struct glh_step *first = (const struct glh_step *)(void *)listing->steps->data;
    enum glh_control previous = step > first ? step[-1].control : GLH_STOPS;
    size_t count = 0;
    if (previous == GLH_GOES_ON || previous == GLH_BRANCHES)
        before[count++] = step - 1;
    for (size_t i = glh_intervals_before(listing->jumps, step->address); i-- && count < most;) {
        const struct jump *jump = &g_array_index(listing->jumps, struct jump, i);
        if (jump->to.start != step->address)
            break;
        before[count++] = first + jump->from;
    }
    /* Last, because a call just before a label may be one more that never returns. */
    if (previous == GLH_CALLS && count < most && glh_listing_goes_on(listing, step - 1))
        before[count++] = step - 1;
    return count;
}

bool glh_listing_leaves(const struct glh_listing *listing, const struct glh_step *step)
{
    return (step->control == GLH_JUMPS || step->control == GLH_BRANCHES) && step->target &&
           (step->target < listing->code.start || step->target >= listing->code.end);
}

/* A linkage stub jumps through a slot, after at most one landing instruction. */
static uint64_t slot_of_stub(const struct glh_image *image, uint64_t address)
{
    struct glh_step step = {0};
    for (int tried = 0; tried < 2 && step.control == GLH_GOES_ON; tried++, address += step.bytes) {
        const uint8_t *code = glh_image_bytes(image, address, GLH_LONGEST_INSTRUCTION);
        if (!code || !glh_decode_step(code, GLH_LONGEST_INSTRUCTION, address, &step))
            break;
    }
    return step.control == GLH_JUMPS && step.is_through_slot ? step.target : 0;
}

const char *glh_callee_symbol(glh_binary *binary, const struct glh_step *step)
{
    const struct glh_image *image = glh_binary_image(binary);
    if (step->is_through_slot)
        return glh_image_import(image, step->target) ?: "";
    const struct glh_symbol *symbol = glh_intervals_find(image->symbols, step->target);
    return symbol ? symbol->name : glh_image_import(image, slot_of_stub(image, step->target)) ?: "";
}
