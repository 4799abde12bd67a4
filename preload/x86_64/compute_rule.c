/* libunwind steps one imaginary frame, whose registers and stack words are markers. The markers
 * that come back as the caller's registers tell where those are found. */
#include "preload/unwind/rules.h"

#include <libunwind.h>
#include <string.h>

#include "preload/core/next.h"
#include "preload/core/state.h"
#include "preload/unwind/rebind.h"

/* Exported by libunwind, but not declared. */
extern int _Ux86_64_dwarf_search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                              unw_proc_info_t *, int, void *);

enum { SP_MARKER = 1, BP_MARKER, FIRST_WORD_MARKER, MOST_WORDS = 16, MARKER_SHIFT = 48 };

struct query {
    const struct glh_rule *rule;
    unw_word_t word_addresses[MOST_WORDS];
    unsigned words;
};

static unw_addr_space_t address_space;
static __thread bool inside_libunwind;

/* No address, and far enough from the next marker for any offset. */
static unw_word_t marker(unsigned number)
{
    return (unw_word_t)number << MARKER_SHIFT | 1ULL << (MARKER_SHIFT - 1);
}

static unsigned marker_near(unw_word_t value)
{
    return (unsigned)(value >> MARKER_SHIFT);
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info, int wanted,
                          void *context)
{
    /* Version 1; a 4-byte address, a 4-byte count, and pairs of 4-byte offsets from the header. */
    static const uint8_t usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    const struct glh_loaded_module *module = ((struct query *)context)->rule->module;
    const uint32_t *header = module->unwind_table;
    if (!header || memcmp(header, usual_encodings, sizeof usual_encodings) != 0)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {.start_ip = module->record.start,
                            .end_ip = module->record.end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = (unw_word_t)header,
                                      .table_len = header[2],
                                      .table_data = (unw_word_t)(header + 3)}};
    int result = _Ux86_64_dwarf_search_unwind_table(space, pc, &table, info, wanted, context);
    /* On this one error, libunwind would guess from the frame pointer. */
    return result == -UNW_ENOINFO ? -UNW_EINVAL : result;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
    (void)space, (void)info, (void)context;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
    (void)space, (void)list, (void)context;
    return -UNW_ENOINFO;
}

static int read_word(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                     void *context)
{
    (void)space;
    struct query *query = context;
    if (write)
        return -UNW_EINVAL;
    if (!marker_near(address)) {
        /* The tables are in the module. What they point to outside it is of no use to us. */
        *value = 0;
        if (glh_module_holds(query->rule->module, address))
            memcpy(value, (const void *)address, sizeof *value);
        return 0;
    }
    if (query->words == MOST_WORDS)
        return -UNW_EINVAL;
    query->word_addresses[query->words] = address;
    *value = marker(FIRST_WORD_MARKER + query->words++);
    return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *context)
{
    (void)space;
    if (write || (number != UNW_X86_64_RIP && number != UNW_X86_64_RSP && number != UNW_X86_64_RBP))
        return -UNW_EBADREG;
    *value = number == UNW_X86_64_RIP ? ((struct query *)context)->rule->pc - 1
                                      : marker(number == UNW_X86_64_RSP ? SP_MARKER : BP_MARKER);
    return 0;
}

/* Where the stack word that came back as `value` was read, or 0 if it is no such word. */
static unw_word_t source_of(const struct query *query, unw_word_t value)
{
    unsigned word = marker_near(value) - FIRST_WORD_MARKER;
    return word < query->words && value == marker(marker_near(value)) ? query->word_addresses[word]
                                                                      : 0;
}

static struct glh_frame_address place_of(const struct query *query, unw_word_t value,
                                         unw_word_t cfa)
{
    unsigned near = marker_near(value);
    int64_t offset = (int64_t)(value - marker(near));
    /* The stored CFA has a new marker each time that it is read. */
    bool from_cfa =
        source_of(query, cfa) && source_of(query, marker(near)) == source_of(query, cfa);
    enum glh_base base = near == SP_MARKER   ? GLH_BASE_SP
                         : near == BP_MARKER ? GLH_BASE_FP
                         : from_cfa          ? GLH_BASE_CFA
                                             : GLH_BASE_NONE;
    return (struct glh_frame_address){(int32_t)offset,
                                      offset == (int32_t)offset ? base : GLH_BASE_NONE};
}

void glh_compute_rule(struct glh_rule *rule)
{
    struct query query = {.rule = rule};
    unw_cursor_t cursor;
    unw_word_t pc = 0, sp = 0, fp = 0;
    inside_libunwind = true;
    bool stepped = unw_init_remote(&cursor, address_space, &query) == 0 && unw_step(&cursor) > 0 &&
                   unw_get_reg(&cursor, UNW_X86_64_RIP, &pc) == 0 &&
                   unw_get_reg(&cursor, UNW_X86_64_RSP, &sp) == 0 &&
                   unw_get_reg(&cursor, UNW_X86_64_RBP, &fp) == 0;
    inside_libunwind = false;
    rule->return_address = place_of(&query, source_of(&query, pc), sp);
    if (!stepped || rule->return_address.base == GLH_BASE_NONE)
        return;
    rule->fp = place_of(&query, source_of(&query, fp), sp);
    rule->cfa_is_stored = source_of(&query, sp);
    rule->cfa = place_of(&query, rule->cfa_is_stored ? source_of(&query, sp) : sp, 0);
}

static void *bootstrap_calloc(size_t count, size_t each)
{
    return glh_bootstrap_allocate(count * each);
}

bool glh_compute_rule_start(void)
{
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_generated_code,
                                 .access_mem = read_word,
                                 .access_reg = read_register};
    /* Its one allocation would reach a calloc of the program's own, before main has set that up. */
    uintptr_t library = (uintptr_t)unw_create_addr_space;
    bool is_diverted = glh_process.has_own_malloc;
    void *usual = is_diverted ? glh_swap_import(library, "calloc", bootstrap_calloc) : NULL;
    inside_libunwind = true;
    address_space = unw_create_addr_space(&accessors, 0);
    if (address_space)
        unw_set_caching_policy(address_space, UNW_CACHE_NONE);
    inside_libunwind = false;
    if (is_diverted)
        glh_swap_import(library, "calloc", usual);
    return address_space;
}

/* libunwind would open a pipe on the lowest descriptors, which our accessors never need. */
GLH_EXPORT int pipe2(int descriptors[2], int flags)
{
    return inside_libunwind ? -1 : GLH_NEXT(pipe2)(descriptors, flags);
}

/* It would also set the mask through libc, which unblocks libc's own signals, and so ours. */
GLH_EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *before)
{
    return inside_libunwind ? 0 : GLH_NEXT(sigprocmask)(how, mask, before);
}
