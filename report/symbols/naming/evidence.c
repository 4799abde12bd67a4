/* Settles an object's element type from what its receivers declare and from the pointers through
 * which its samples were made. */
#include "report/symbols/binary/compatible.h"
#include "report/symbols/lang/fields.h"
#include "report/symbols/naming/claims.h"
#include "report/symbols/naming/origin.h"

enum { MAX_WITNESSES = 400, MAX_CANDIDATES = 24, FEWEST_DISSENTERS = 3, DISSENT_ONE_IN = 10 };

/* A sample that was made through a pointer to `type`, which pointed `start` into the block. */
struct witness {
    struct glh_claim *claim;
    const struct glh_type *type;
    int64_t start; /* negative if unknown */
    uint64_t block_bytes;
};

struct object {
    GPtrArray *claims, *samples;
    GArray *witnesses;
    size_t heard; /* samples, of which some gave a witness */
};

/* How a candidate type would lie in the blocks, and what the witnesses say to that. */
struct reading {
    const struct glh_type *type;
    int64_t first;
    bool is_header; /* a block holds one, and other data after it */
    size_t support, dissent, derived, placed, misplaced;
};

static void free_object(void *pointer)
{
    struct object *object = pointer;
    g_ptr_array_unref(object->claims);
    g_ptr_array_unref(object->samples);
    g_array_unref(object->witnesses);
    g_free(object);
}

static bool has_offset(const struct glh_sample *sample)
{
    return sample->recovery == GLH_ADDRESS_EXACT || sample->recovery == GLH_ADDRESS_RECOMPUTED;
}

static void hear(glh_symbols *symbols, struct object *object, const struct glh_sample *sample,
                 struct glh_claim *claim)
{
    object->heard++;
    uint64_t instruction = sample->instruction;
    glh_binary *binary = glh_symbols_locate(symbols, sample->module, &instruction);
    const struct glh_typed_access *access =
        binary ? glh_typed_access_at(binary, instruction) : NULL;
    if (!access || glh_type_is_byte(access->type))
        return;
    const struct glh_type *type = access->type;
    struct witness witness = {claim, type, -1, sample->block_bytes};
    int64_t bytes = (int64_t)type->bytes, inside = access->offset;
    /* An index into an array member leaves the struct's start unknown. */
    struct glh_field field;
    if (!type->is_open_ended)
        inside = (inside % bytes + bytes) % bytes;
    bool is_vague =
        access->is_indexed && glh_type_field(type, inside, &field) && strpbrk(field.name, "[(");
    if (has_offset(sample) && !is_vague)
        witness.start = sample->offset - inside;
    g_array_append_val(object->witnesses, witness);
}

/* A chase's loaded value may have led to another object, so it is heard only if nothing else is. */
static void gather(glh_symbols *symbols, struct object *object, GHashTable *claims_by_owner)
{
    size_t stride = 1 + object->samples->len / MAX_WITNESSES;
    for (int with_chases = 0; with_chases < 2 && !object->witnesses->len; with_chases++)
        for (size_t i = 0; i < object->samples->len; i += stride) {
            const struct glh_sample *sample = object->samples->pdata[i];
            if ((sample->recovery == GLH_ADDRESS_CHASED) == with_chases)
                hear(symbols, object, sample,
                     g_hash_table_lookup(claims_by_owner, GUINT_TO_POINTER(sample->owner)));
        }
}

static bool is_kin(const struct glh_type *seen, const struct glh_type *type)
{
    return glh_types_compatible(seen, type) || (type->member_count && glh_type_extends(seen, type));
}

/* The commonest start of the type in a block, by majority vote. */
static int64_t usual_start(const struct object *object, const struct reading *reading)
{
    int64_t leader = reading->first, bytes = (int64_t)reading->type->bytes;
    size_t lead = 0;
    GLH_EACH (struct witness, witness, object->witnesses) {
        if (witness->start < 0 || !is_kin(witness->type, reading->type))
            continue;
        int64_t start = witness->start;
        if (reading->first >= 0 && start >= reading->first && !reading->is_header)
            start = reading->first + (start - reading->first) % bytes;
        else if (!reading->is_header && witness->block_bytes >= (uint64_t)start % bytes + 2 * bytes)
            start %= bytes;
        leader = lead ? leader : start;
        lead += start == leader ? 1 : -1;
    }
    return leader;
}

/* Blocks that are no whole number of elements, and in which only the first is ever seen. */
static bool has_payload(const struct object *object, const struct reading *reading)
{
    enum { ALIGNED_TO = 64 };
    uint64_t bytes = reading->type->bytes, first = MAX(reading->first, 0);
    bool is_ragged = false;
    GLH_EACH (struct witness, witness, object->witnesses)
        if (witness->start >= (int64_t)(first + bytes) && is_kin(witness->type, reading->type))
            return false;
    GLH_EACH_POINTER (struct glh_sample, sample, object->samples)
        is_ragged |= (sample->block_bytes - first) % bytes && sample->block_bytes % ALIGNED_TO;
    return is_ragged;
}

static void judge(const struct witness *witness, struct reading *reading)
{
    const struct glh_type *seen = witness->type, *type = reading->type;
    int64_t offset = witness->start - reading->first, bytes = (int64_t)type->bytes;
    bool is_placed = witness->start >= 0 && reading->first >= 0;
    if (is_placed && offset >= 0 && !reading->is_header)
        offset %= bytes;
    if (is_kin(seen, type)) {
        reading->support++;
        reading->placed += is_placed && !offset;
        reading->misplaced += is_placed && offset;
    } else if (is_placed && offset >= 0 && glh_type_has_at(type, offset, seen)) {
        reading->support++;
    } else if (!type->member_count) { /* an array of numbers may be read as short vectors of them */
        reading->dissent += !glh_type_has_at(seen, 0, type) && !(is_placed && offset < 0);
    } else if (seen->member_count) {
        bool is_beside = is_placed && (offset < 0 || offset >= bytes);
        reading->dissent += !is_beside && !glh_type_extends(type, seen) &&
                            (is_placed || seen->bytes >= type->bytes);
    }
}

static struct reading read_as(const struct object *object, const struct glh_type *type,
                              int64_t first)
{
    struct reading reading = {type, first};
    GLH_EACH (struct witness, witness, object->witnesses)
        reading.derived += type->member_count && witness->type->bytes > type->bytes &&
                           glh_type_extends(witness->type, type);
    reading.is_header = type->is_open_ended || reading.derived;
    if (type->member_count || first < 0)
        reading.first = usual_start(object, &reading);
    reading.is_header |= type->member_count && has_payload(object, &reading);
    GLH_EACH (struct witness, witness, object->witnesses)
        judge(witness, &reading);
    return reading;
}

static bool is_disputed(size_t against, size_t in_favour)
{
    return against >= FEWEST_DISSENTERS && against * DISSENT_ONE_IN > against + in_favour;
}

static bool fits_blocks(const struct object *object, const struct reading *reading)
{
    GLH_EACH_POINTER (struct glh_sample, sample, object->samples)
        if (sample->block_bytes < MAX(reading->first, 0) + reading->type->bytes &&
            reading->type->kind != GLH_TYPE_UNION)
            return false;
    return true;
}

static bool is_better(const struct reading *a, const struct reading *b)
{
    if (!b->type || a->support != b->support)
        return !b->type || a->support > b->support;
    return a->derived != b->derived ? a->derived < b->derived : a->type->bytes > b->type->bytes;
}

/* The type that most witnesses bear out; if one was declared, only a more derived one. */
static struct reading best_seen(const struct object *object, const struct glh_type *declared)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_new();
    struct reading best = {0};
    GLH_EACH (struct witness, witness, object->witnesses) {
        const struct glh_type *type = witness->type;
        if (tried->len == MAX_CANDIDATES || g_ptr_array_find(tried, type, NULL) ||
            (declared && (type->kind == GLH_TYPE_UNION || !glh_type_extends(type, declared))))
            continue;
        g_ptr_array_add(tried, (void *)type);
        struct reading reading = read_as(object, type, -1);
        if (reading.dissent * DISSENT_ONE_IN <= reading.support &&
            2 * reading.support > object->witnesses->len && fits_blocks(object, &reading) &&
            is_better(&reading, &best))
            best = reading;
    }
    return best;
}

/* A container's blocks are of several kinds. Its nodes or elements count, not its tables. */
static bool outranks(const struct glh_claim *a, const struct glh_claim *b)
{
    bool a_is_table = a->allocation.type->kind == GLH_TYPE_POINTER,
         b_is_table = b->allocation.type->kind == GLH_TYPE_POINTER;
    return a_is_table != b_is_table ? b_is_table : a->bytes > b->bytes;
}

/* False if the receivers disagree. */
static bool declared_claim(const struct object *object, const struct glh_claim **best)
{
    GLH_EACH_POINTER (struct glh_claim, claim, object->claims) {
        const struct glh_type *type = claim->allocation.type;
        if (!type)
            continue;
        if (*best && (claim->is_in_container || (*best)->is_in_container))
            *best = outranks(claim, *best) ? claim : *best;
        else if (!*best || glh_type_extends((*best)->allocation.type, type))
            *best = claim;
        else if (!is_kin(type, (*best)->allocation.type))
            return false;
    }
    return true;
}

static struct reading weigh(const struct object *object, const struct glh_allocation *declared)
{
    const struct glh_type *type = declared ? declared->type : NULL;
    if (!type || !type->bytes || glh_type_is_byte(type)) {
        struct reading seen = best_seen(object, NULL);
        /* Bytes stay bytes unless many samples came through wider pointers. */
        bool is_plain = type && object->witnesses->len * (seen.type ? 4 : 2) <= object->heard;
        return is_plain ? (struct reading){type, declared->first_element} : seen;
    }
    struct reading reading = read_as(object, type, declared->first_element);
    struct reading refined = reading.derived ? best_seen(object, type) : (struct reading){0};
    if (refined.type && !refined.dissent && !refined.is_header)
        return refined;
    return is_disputed(reading.dissent, reading.support) ? (struct reading){0} : reading;
}

static void settle(glh_symbols *symbols, struct object *object, GHashTable *claims_by_owner)
{
    const struct glh_claim *declared = NULL;
    struct reading verdict = {0};
    bool agree = declared_claim(object, &declared),
         is_container = declared && declared->is_in_container;
    if (is_container) {
        verdict.type = declared->allocation.type;
    } else if (agree) {
        gather(symbols, object, claims_by_owner);
        verdict = weigh(object, declared ? &declared->allocation : NULL);
    }
    GLH_EACH_POINTER (struct glh_claim, claim, object->claims) {
        struct glh_allocation *allocation = &claim->allocation;
        if (!verdict.type || (is_container && allocation->type != verdict.type) ||
            is_disputed(verdict.misplaced, verdict.placed))
            allocation->first_element = -1;
        else if (!is_container && (verdict.placed || !allocation->type))
            allocation->first_element = verdict.first;
        allocation->type = verdict.type;
        allocation->is_header = verdict.is_header;
    }
}

void glh_settle_types(glh_symbols *symbols, GPtrArray *claims, GHashTable *claims_by_owner)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(free_object);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_claim, claim, claims) {
        struct object *object = g_hash_table_lookup(by_key, claim->allocation.key);
        if (!object) {
            object = g_new(struct object, 1);
            *object = (struct object){g_ptr_array_new(), g_ptr_array_new(),
                                      g_array_new(FALSE, FALSE, sizeof(struct witness))};
            g_ptr_array_add(objects, object);
            g_hash_table_insert(by_key, (void *)claim->allocation.key, object);
        }
        g_ptr_array_add(object->claims, claim);
    }
    GLH_EACH (struct glh_sample, sample, symbols->recording->samples) {
        const struct glh_claim *claim =
            g_hash_table_lookup(claims_by_owner, GUINT_TO_POINTER(sample->owner));
        if (claim && sample->target == GLH_TARGET_BLOCK)
            g_ptr_array_add(
                ((struct object *)g_hash_table_lookup(by_key, claim->allocation.key))->samples,
                sample);
    }
    GLH_EACH_POINTER (struct object, object, objects)
        settle(symbols, object, claims_by_owner);
}
