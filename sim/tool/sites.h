/* A site is an access of one instruction. It stays bound to the row of the object that it touched
 * last, so that most accesses need no lookup. */
#pragma once
#include "sim/tool/host/ranges.h"
#include "sim/tool/run.h"

enum glh_site_kind {
    GLH_SITE_ACCESS,
    GLH_SITE_FETCH,
    GLH_SITE_BRANCH,
    GLH_SITE_INDIRECT,
    GLH_SITE_PATH
};

/* How every kind of site starts. */
struct glh_site_head {
    uint8_t kind;
    uint8_t last_byte; /* the size less 1 */
};

struct glh_site {
    struct glh_site_head head;
    uint8_t access;
    int8_t frame_step;     /* 1 for a call's store, -1 for a return's load */
    bool is_spanned[2];    /* on the lists of those with a volatile and with a stable span */
    uint64_t start, bytes; /* addresses known to be in the bound object */
    uint64_t token;        /* the bound object's, placed as in glh_word_tokens */
    uint64_t hits;         /* in L1 and the TLB, not yet added to the row */
    struct glh_access_counts *row;
    struct glh_site *next_bound, *next_spanned[2];
};

struct glh_sim_event {
    struct glh_site_head *site;
    /* An access's address; whether a branch was taken; an indirect one's target; or the stack
     * pointer for the first instruction of a superblock, and 0 for the others. */
    uint64_t value;
};

/* The objects of recently used words: each entry is a token above the rest of a word's address. */
enum { GLH_WORD_TOKEN_BITS = 15, GLH_WORD_TOKENS = 1 << GLH_WORD_TOKEN_BITS };
extern uint64_t glh_word_tokens[GLH_WORD_TOKENS];

/* The same site for the same arguments, for good. */
struct glh_site *glh_site_of(glh_instruction_id place, uint32_t size, uint8_t access,
                             int frame_step);

/* True if the site is known to be bound to the object at an address. */
static inline bool glh_site_is_bound(const struct glh_site *site, uint64_t address)
{
    return address - site->start < site->bytes ||
           glh_word_tokens[address / 8 % GLH_WORD_TOKENS] ==
               (site->token | address >> (GLH_WORD_TOKEN_BITS + 3));
}

void glh_site_bind(struct glh_site *site, uint64_t address);

/* One access that needs binding makes it likely that an address a little later will too. */
void glh_sites_prefetch(uint64_t address);

/* Call when these addresses change their object. */
void glh_sites_forget(struct glh_guest_span span, bool ends_stable_spans);

/* Completes the rows. Call before they are written, and when the thread or the phase changes. */
void glh_sites_unbind(void);
