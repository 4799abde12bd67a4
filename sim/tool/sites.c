#include "sim/tool/sites.h"

#include "sim/tool/objects.h"

enum { WORD_BYTES = 8, REMEMBERED_BYTES = 64 };

/* Matches no entry of glh_word_tokens, not even an empty one. */
#define NO_TOKEN UINT64_MAX

uint64_t glh_word_tokens[GLH_WORD_TOKENS];

/* Behind glh_word_tokens, for a heap of small blocks: 4 bits for each word of a page choose one of
 * its tokens. 0 is for a word that is not known. */
enum { PAGE_WORDS = 512, PAGE_TOKENS = 16, KNOWN_PAGES = 8192, KNOWN_ROWS = 4096 };

static struct known_page {
    uint32_t number; /* over KNOWN_PAGES */
    uint32_t tokens[PAGE_TOKENS - 1];
    uint8_t codes[PAGE_WORDS / 2];
} known_pages[KNOWN_PAGES] __attribute__((aligned(64)));

/* For a site that goes back and forth between objects. */
static struct known_row {
    const struct glh_site *site;
    uint32_t token, generation;
    struct glh_access_counts *row;
} known_rows[KNOWN_ROWS];
static uint32_t generation; /* of the rows */

static struct glh_counts sites = GLH_COUNTS_OF(struct glh_site);
static struct glh_site *first_bound, *first_spanned[2];

struct glh_site *glh_site_of(glh_instruction_id place, uint32_t size, uint8_t access,
                             int frame_step)
{
    struct glh_site *site = glh_counts_at(
        &sites, (struct glh_row_key){place, size << 8 | access, (uint64_t)frame_step});
    site->head = (struct glh_site_head){GLH_SITE_ACCESS, (uint8_t)(size - 1)};
    site->access = access;
    site->token = site->row ? site->token : NO_TOKEN;
    site->frame_step = (int8_t)frame_step;
    return site;
}

static void flush_hits(struct glh_site *site)
{
    site->row->levels[GLH_SIM_L1] += site->hits;
    site->hits = 0;
}

static void bind_to(struct glh_site *site, glh_object_id object_id)
{
    if (site->row) {
        flush_hits(site);
    } else {
        site->next_bound = first_bound;
        first_bound = site;
    }
    site->row = glh_simulator_row(
        &glh_run.simulator, &(struct glh_accessor){glh_counts_key(site).a, object_id, glh_run.phase,
                                                   glh_run.thread->listed_tid, site->access});
}

static struct known_row *known_row(const struct glh_site *site, uint32_t token)
{
    return &known_rows[(((uintptr_t)site + token) * 0x9e3779b97f4a7c15ULL >> 40) % KNOWN_ROWS];
}

/* Binds a site to an object that it has been bound to before, or returns false. */
static bool bind_again(struct glh_site *site, uint32_t token)
{
    if (site->token == (uint64_t)token << 32)
        return true;
    const struct known_row *known = known_row(site, token);
    if (known->site != site || known->token != token || known->generation != generation)
        return false;
    flush_hits(site);
    site->row = known->row;
    site->token = (uint64_t)token << 32;
    site->bytes = 0;
    return true;
}

static struct known_page *page_of(uint64_t word)
{
    return &known_pages[word / PAGE_WORDS % KNOWN_PAGES];
}

static bool holds_word(const struct known_page *page, uint64_t word)
{
    return page->number == word / PAGE_WORDS / KNOWN_PAGES;
}

static void set_code(struct known_page *page, uint64_t word, unsigned code)
{
    uint8_t *pair = &page->codes[word % PAGE_WORDS / 2];
    *pair = word % 2 ? (*pair & 0x0f) | code << 4 : (*pair & 0xf0) | code;
}

/* 0 if it is not known. */
static uint32_t known_token(uint64_t word)
{
    uint64_t recent = glh_word_tokens[word % GLH_WORD_TOKENS];
    if (recent && (uint32_t)recent == word >> GLH_WORD_TOKEN_BITS)
        return recent >> 32;
    const struct known_page *page = page_of(word);
    unsigned code = page->codes[word % PAGE_WORDS / 2] >> word % 2 * 4 & 0xf;
    return code && holds_word(page, word) ? page->tokens[code - 1] : 0;
}

/* Starts the page afresh if it is another's, or has no room. */
static unsigned code_of(struct known_page *page, uint64_t word, uint32_t token)
{
    for (unsigned i = 0; holds_word(page, word) && i < PAGE_TOKENS - 1; i++) {
        if (!page->tokens[i] || page->tokens[i] == token) {
            page->tokens[i] = token;
            return i + 1;
        }
    }
    *page = (struct known_page){(uint32_t)(word / PAGE_WORDS / KNOWN_PAGES), {token}};
    return 1;
}

static void remember_words(const struct glh_object_at *object, uint64_t address)
{
    struct glh_guest_span span = object->extent;
    uint64_t first = address - address % REMEMBERED_BYTES;
    glh_span_narrow(&span, first, first + REMEMBERED_BYTES);
    struct known_page *page = page_of(first / WORD_BYTES);
    unsigned code = object->is_stable ? 0 : code_of(page, first / WORD_BYTES, object->token);
    for (uint64_t word = (span.start + WORD_BYTES - 1) / WORD_BYTES; word < span.end / WORD_BYTES;
         word++) {
        glh_word_tokens[word % GLH_WORD_TOKENS] =
            (uint64_t)object->token << 32 | word >> GLH_WORD_TOKEN_BITS;
        if (code)
            set_code(page, word, code);
    }
}

void glh_site_bind(struct glh_site *site, uint64_t address)
{
    uint64_t word = address / WORD_BYTES;
    uint32_t known = known_token(word);
    if (known && bind_again(site, known)) {
        glh_word_tokens[word % GLH_WORD_TOKENS] = site->token | word >> GLH_WORD_TOKEN_BITS;
        return;
    }
    struct glh_object_at object = glh_object_at(address);
    uint64_t token = (uint64_t)object.token << 32;
    if (!bind_again(site, object.token)) {
        bind_to(site, object.object_id);
        *known_row(site, object.token) =
            (struct known_row){site, object.token, generation, site->row};
    }
    site->token = token;
    site->start = object.extent.start;
    site->bytes = object.extent.end - object.extent.start;
    size_t list = object.is_stable;
    if (!site->is_spanned[list]) {
        site->is_spanned[list] = true;
        site->next_spanned[list] = first_spanned[list];
        first_spanned[list] = site;
    }
    remember_words(&object, address);
}

void glh_sites_prefetch(uint64_t address)
{
    __builtin_prefetch(&glh_word_tokens[address / WORD_BYTES % GLH_WORD_TOKENS]);
    const struct known_page *page = page_of(address / WORD_BYTES);
    __builtin_prefetch(page);
    __builtin_prefetch(&page->codes[address / WORD_BYTES % PAGE_WORDS / 2]);
}

static void forget_spans(bool stable_too)
{
    for (size_t list = 0; list <= stable_too; list++) {
        for (struct glh_site *site = first_spanned[list]; site; site = site->next_spanned[list]) {
            site->bytes = 0;
            site->is_spanned[list] = false;
        }
        first_spanned[list] = NULL;
    }
}

void glh_sites_forget(struct glh_guest_span span, bool ends_stable_spans)
{
    forget_spans(ends_stable_spans);
    uint64_t first = span.start / WORD_BYTES, end = (span.end + WORD_BYTES - 1) / WORD_BYTES;
    for (uint64_t word = first; word < end && word - first < GLH_WORD_TOKENS; word++)
        glh_word_tokens[word % GLH_WORD_TOKENS] = 0;
    for (uint64_t word = first, pages = 0; word < end && pages <= KNOWN_PAGES; pages++) {
        struct known_page *page = page_of(word);
        uint64_t next = VG_MIN(end, (word / PAGE_WORDS + 1) * PAGE_WORDS);
        if (next - word == PAGE_WORDS && page->tokens[0])
            *page = (struct known_page){0};
        for (; page->tokens[0] && holds_word(page, word) && word < next; word++)
            set_code(page, word, 0);
        word = next;
    }
}

void glh_sites_unbind(void)
{
    forget_spans(true);
    generation++;
    for (; first_bound; first_bound = first_bound->next_bound) {
        flush_hits(first_bound);
        first_bound->row = NULL;
        first_bound->token = NO_TOKEN;
    }
}
