/* Walks each owner's stack out through the wrappers to the user's own call, and names it. */
#include <inttypes.h>
#include <string.h>

#include "report/symbols/naming/claims.h"
#include "report/symbols/naming/receiver.h"

enum { MAX_CALLS = GLH_MAX_DEPTH + GLH_MAX_TAIL_CALLS, SHARED_BY = 2, WIDELY_SHARED_BY = 8 };

struct claiming {
    glh_symbols *symbols;
    GPtrArray *claims;
    GHashTable *by_path; /* by the frame of the site */
    GHashTable *callers; /* of each return address, up to WIDELY_SHARED_BY; made on first use */
};

/* A stack, read from the allocator outwards only as far as needed. */
struct chain {
    struct claiming *claiming;
    const struct glh_frame *frames[GLH_MAX_DEPTH];
    size_t frame_count, frames_read;
    const struct glh_call *calls[MAX_CALLS];
    const struct glh_frame *frame_of[MAX_CALLS];
    size_t call_count;
};

struct position {
    size_t call, level;
};

static const struct glh_call *call_in(struct chain *chain, size_t index)
{
    while (index >= chain->call_count && chain->frames_read < chain->frame_count &&
           chain->call_count < GLH_MAX_DEPTH) {
        const struct glh_frame *frame = chain->frames[chain->frames_read++];
        uint64_t address = frame->address - 1;
        glh_binary *binary = glh_symbols_locate(chain->claiming->symbols, frame->module, &address);
        if (!binary)
            continue;
        const struct glh_call *found[1 + GLH_MAX_TAIL_CALLS] = {glh_call_at(binary, address)};
        const struct glh_call *inner =
            chain->call_count ? chain->calls[chain->call_count - 1] : NULL;
        for (size_t i = 1 + glh_call_tails(found[0], inner, found + 1); i--;) {
            chain->frame_of[chain->call_count] = frame;
            chain->calls[chain->call_count++] = found[i];
        }
    }
    return index < chain->call_count ? chain->calls[index] : NULL;
}

static void note_caller(GHashTable *callers, uint64_t address, uint64_t caller)
{
    GPtrArray *known = g_hash_table_lookup(callers, GSIZE_TO_POINTER(address));
    if (!known) {
        known = g_ptr_array_new();
        g_hash_table_insert(callers, GSIZE_TO_POINTER(address), known);
    }
    if (known->len < WIDELY_SHARED_BY && !g_ptr_array_find(known, GSIZE_TO_POINTER(caller), NULL))
        g_ptr_array_add(known, GSIZE_TO_POINTER(caller));
}

static size_t count_callers(struct claiming *claiming, const struct glh_frame *frame)
{
    if (!claiming->callers) {
        const glh_recording *recording = claiming->symbols->recording;
        claiming->callers =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
        GLH_EACH (struct glh_owner, owner, recording->owners) {
            const struct glh_frame *frames[GLH_MAX_DEPTH];
            for (size_t i = glh_recording_stack(recording, owner->stack, frames); i-- > 1;)
                note_caller(claiming->callers, frames[i - 1]->address, frames[i]->address);
        }
    }
    GPtrArray *known = g_hash_table_lookup(claiming->callers, GSIZE_TO_POINTER(frame->address));
    return known ? known->len : 0;
}

/* With no DWARF, a wrapper is a function that many share, or a library's, and whose code returns
 * the block to a caller that uses it. One that only such a wrapper calls is one too. */
static bool is_bare_wrapper(struct chain *chain, size_t index)
{
    bool is_shared = false;
    for (const struct glh_call *call, *caller; (caller = call_in(chain, index + 1)); index++) {
        call = chain->calls[index];
        size_t callers = count_callers(chain->claiming, chain->frame_of[index]);
        if (!call->flow.is_returned)
            return call->flow.is_lost && callers >= WIDELY_SHARED_BY;
        if (glh_is_runtime(caller->binary))
            return false;
        is_shared |= callers >= SHARED_BY || caller->binary != call->binary;
        if (caller->levels[0].role != GLH_ROLE_BARE)
            return is_shared || caller->levels[0].role == GLH_ROLE_SYSTEM;
        if (is_shared && caller->flow.is_used)
            return true;
    }
    return false;
}

static bool is_called_by_runtime(struct chain *chain, struct position at)
{
    const struct glh_call *caller = call_in(chain, at.call + 1);
    return at.level + 1 == chain->calls[at.call]->level_count && caller &&
           glh_is_runtime(caller->binary);
}

static struct position find_site(struct chain *chain)
{
    struct position last_resort = {0, chain->calls[0]->level_count - 1};
    bool has_own_code = false, is_handed = true;
    for (struct position at = {0, 0}; call_in(chain, at.call); at.call++) {
        const struct glh_call *call = chain->calls[at.call];
        for (at.level = 0; at.level < call->level_count; at.level++) {
            enum glh_role role = call->levels[at.level].role;
            if (role == GLH_ROLE_USER ||
                (role == GLH_ROLE_BARE && !(is_handed && is_bare_wrapper(chain, at.call))) ||
                (role == GLH_ROLE_UNTYPED && (!is_handed || is_called_by_runtime(chain, at))))
                return at;
            has_own_code |= role != GLH_ROLE_SYSTEM;
            if (role != GLH_ROLE_SYSTEM || (!has_own_code && !glh_is_runtime(call->binary)))
                last_resort = at;
        }
        is_handed &= call->hands_on || call->flow.is_lost;
    }
    return last_resort;
}

static int64_t add_offsets(int64_t a, int64_t b)
{
    return a == GLH_INEXACT || b == GLH_INEXACT ? GLH_INEXACT : a + b;
}

static const char *where(const struct glh_location *site, const glh_binary *binary)
{
    if (!site->file)
        return strstr(site->function, "+0x")
                   ? glh_intern("%s+0x%" PRIx64, binary->name, site->address + 1)
                   : glh_intern("%s (%s+0x%" PRIx64 ")", site->function, binary->name,
                                site->address + 1);
    g_autofree char *file = g_path_get_basename(site->file);
    return glh_intern("%s (%s:%u)", site->function, file, site->line);
}

/* Where the elements start in a container's block: at what its allocator returned. The functions
 * further out may return anything, such as a pointer to a node's value. */
static int64_t start_of_elements(const struct chain *chain, struct position site)
{
    int64_t offset = 0;
    for (size_t i = 0; i < site.call; i++) {
        const struct glh_call *call = chain->calls[i];
        size_t level = 0;
        while (level < call->level_count && !call->levels[level].element)
            level++;
        if (level + 1 < call->level_count)
            return offset;
        offset = add_offsets(offset, call->flow.returned_offset);
        if (level < call->level_count)
            return offset;
    }
    return offset;
}

static void describe(const struct chain *chain, struct position site, struct glh_claim *claim)
{
    struct glh_allocation *allocation = &claim->allocation;
    bool arrives = true;
    int64_t offset = 0;
    for (size_t i = 0; i <= site.call; i++) {
        const struct glh_call *call = chain->calls[i];
        for (size_t level = 0; level < (i < site.call ? call->level_count : site.level); level++)
            allocation->type = allocation->type ?: call->levels[level].element;
        claim->is_array_new |=
            call->step && g_str_has_prefix(glh_callee_symbol(call->binary, call->step), "_Zna");
        if (i < site.call) {
            arrives &= call->hands_on;
            offset = add_offsets(offset, call->flow.returned_offset);
        }
    }
    const struct glh_call *call = chain->calls[site.call];
    const struct glh_receiver *receiver = glh_receiver_at(call, site.level, arrives);
    allocation->site = call->levels[site.level].location;
    allocation->is_named = receiver->name;
    allocation->name = receiver->name ?: where(allocation->site, call->binary);
    allocation->first_element = MAX(add_offsets(offset, receiver->offset), -1);
    /* The compiler may have folded the code for int with that for float. */
    if (receiver->held && (!allocation->type || allocation->type->bytes == receiver->held->bytes))
        allocation->type = receiver->held;
    claim->is_in_container = allocation->type;
    if (claim->is_in_container)
        allocation->first_element = MAX(start_of_elements(chain, site), -1);
    else
        allocation->type = receiver->type;
}

static struct glh_claim *new_claim(struct claiming *claiming)
{
    struct glh_claim *claim = g_new0(struct glh_claim, 1);
    claim->allocation.name = g_intern_static_string("blocks with no call stack");
    g_ptr_array_add(claiming->claims, claim);
    return claim;
}

static struct glh_claim *claim_owner(struct claiming *claiming, const struct glh_owner *owner)
{
    const glh_recording *recording = claiming->symbols->recording;
    const char *name = glh_recording_string(recording, owner->name);
    struct chain chain;
    chain.claiming = claiming;
    chain.frames_read = chain.call_count = 0;
    chain.frame_count = glh_recording_stack(recording, owner->stack, chain.frames);
    bool has_site = call_in(&chain, 0);
    struct position site = has_site ? find_site(&chain) : (struct position){0, 0};
    /* A frame's id stands for all the calls inside it too. GLib hashes only the low half. */
    uint64_t path =
        has_site ? site.call << 48 | site.level << 32 | chain.frame_of[site.call]->id : 0;
    struct glh_claim *claim =
        name ? NULL : g_hash_table_lookup(claiming->by_path, GSIZE_TO_POINTER(path));
    if (claim)
        return claim;
    claim = new_claim(claiming);
    if (has_site)
        describe(&chain, site, claim);
    if (owner->origin == GLH_FROM_POOL) /* glheap_declare returns nothing to follow */
        claim->allocation.type = NULL;
    if (name) {
        claim->allocation.name = g_intern_string(name);
        claim->allocation.key = glh_intern("named %s", name);
        claim->allocation.is_named = true;
    } else {
        g_hash_table_insert(claiming->by_path, GSIZE_TO_POINTER(path), claim);
    }
    return claim;
}

static const char *site_key(const struct glh_location *site)
{
    if (!site)
        return "";
    if (site->file && site->line)
        return glh_intern("%s:%u:%u %s", site->file, site->line, site->column, site->function);
    g_autofree char *module = g_path_get_basename(site->module);
    return glh_intern("%s+%" PRIx64, module, site->address);
}

/* Copies of one call differ in how much of them the optimiser left. One that lost its name takes
 * that of the others, if they agree. */
static void make_keys(GPtrArray *claims)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    GLH_EACH_POINTER (struct glh_claim, claim, claims) {
        const struct glh_allocation *allocation = &claim->allocation;
        if (allocation->key || !allocation->is_named)
            continue;
        void *site = (void *)site_key(allocation->site), *name = (void *)allocation->name;
        g_hash_table_lookup_extended(names, site, NULL, &name);
        g_hash_table_insert(names, site, name == allocation->name ? name : NULL);
    }
    GLH_EACH_POINTER (struct glh_claim, claim, claims) {
        struct glh_allocation *allocation = &claim->allocation;
        if (allocation->key)
            continue;
        const char *site = site_key(allocation->site), *agreed = g_hash_table_lookup(names, site);
        allocation->is_named |= agreed != NULL;
        allocation->name = agreed ?: allocation->name;
        allocation->key = glh_intern("%s %s", site, allocation->name);
    }
}

/* `new[]` puts the length before elements that have a destructor, and asks for no other spare
 * bytes. */
static void skip_array_length(struct glh_claim *claim)
{
    struct glh_allocation *allocation = &claim->allocation;
    if (claim->is_array_new && allocation->type && allocation->type->bytes &&
        !allocation->first_element)
        allocation->first_element = (int64_t)(claim->largest_block % allocation->type->bytes);
}

GHashTable *glh_claim_owners(glh_symbols *symbols, GPtrArray *claims)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    struct claiming claiming = {symbols, claims, by_path};
    GHashTable *by_owner = g_hash_table_new(NULL, NULL);
    GLH_EACH (struct glh_owner, owner, symbols->recording->owners)
        g_hash_table_insert(by_owner, GUINT_TO_POINTER(owner->id), claim_owner(&claiming, owner));
    GLH_EACH (struct glh_tally, tally, symbols->recording->tallies) {
        struct glh_claim *claim = g_hash_table_lookup(by_owner, GUINT_TO_POINTER(tally->owner));
        if (!claim)
            continue;
        claim->bytes += tally->bytes;
        claim->largest_block = MAX(claim->largest_block, tally->largest_block);
    }
    GLH_EACH_POINTER (struct glh_claim, claim, claims)
        skip_array_length(claim);
    make_keys(claims);
    g_clear_pointer(&claiming.callers, g_hash_table_unref);
    return by_owner;
}

const struct glh_allocation *glh_allocation_intern(glh_symbolizer *symbolizer,
                                                   const struct glh_allocation *draft)
{
    g_autofree char *key =
        g_strdup_printf("%p %p %p %" PRId64 " %d", (void *)draft->key, (void *)draft->site,
                        (void *)draft->type, draft->first_element, draft->is_header);
    struct glh_allocation *allocation = g_hash_table_lookup(symbolizer->allocations, key);
    if (!allocation) {
        allocation = glh_keep(symbolizer, draft, sizeof *draft);
        g_hash_table_insert(symbolizer->allocations, g_steal_pointer(&key), allocation);
    }
    return allocation;
}
