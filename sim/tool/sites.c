#include "sim/tool/sites.h"

#include "sim/tool/objects.h"

enum { WORD_BYTES = 8, REMEMBERED_BYTES = 64 };

/* Matches no entry of glh_word_tokens, not even an empty one. */
#define NO_TOKEN UINT64_MAX

uint64_t glh_word_tokens[GLH_WORD_TOKENS];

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

static void remember_words(struct glh_guest_span span, uint64_t address, uint64_t token)
{
    uint64_t first = address - address % REMEMBERED_BYTES;
    glh_span_narrow(&span, first, first + REMEMBERED_BYTES);
    for (uint64_t word = (span.start + WORD_BYTES - 1) / WORD_BYTES; word < span.end / WORD_BYTES;
         word++)
        glh_word_tokens[word % GLH_WORD_TOKENS] = token | word >> GLH_WORD_TOKEN_BITS;
}

void glh_site_bind(struct glh_site *site, uint64_t address)
{
    struct glh_object_at object = glh_object_at(address);
    uint64_t token = (uint64_t)object.token << 32;
    if (site->token != token)
        bind_to(site, object.object_id);
    site->token = token;
    site->start = object.extent.start;
    site->bytes = object.extent.end - object.extent.start;
    size_t list = object.is_stable;
    if (!site->is_spanned[list]) {
        site->is_spanned[list] = true;
        site->next_spanned[list] = first_spanned[list];
        first_spanned[list] = site;
    }
    remember_words(object.extent, address, token);
}

void glh_sites_prefetch(uint64_t address)
{
    __builtin_prefetch(&glh_word_tokens[address / WORD_BYTES % GLH_WORD_TOKENS]);
    glh_objects_prefetch(address);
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
}

void glh_sites_unbind(void)
{
    forget_spans(true);
    for (; first_bound; first_bound = first_bound->next_bound) {
        flush_hits(first_bound);
        first_bound->row = NULL;
        first_bound->token = NO_TOKEN;
    }
}
