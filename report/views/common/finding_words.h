/* The findings, in words. */
#pragma once
#include "report/analysis/advice/finding.h"

/* The title has no full stop; the others are whole sentences. */
typedef struct {
    const char *kind; /* "hot-fields" */
    GString *title, *evidence, *change;
} glh_finding_words;

glh_finding_words glh_word_finding(const glh_profile *profile, const struct glh_finding *finding);
void glh_finding_words_clear(glh_finding_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_finding_words, glh_finding_words_clear)

/* A new command that would confirm the finding, or NULL. */
char *glh_finding_command(const glh_profile *profile, const struct glh_finding *finding);

/* What the finding's share is a part of. */
const char *glh_finding_whole(const glh_profile *profile, const struct glh_finding *finding);

/* New sentences for a profile with no finding: what was looked for, and where to look next. */
char *glh_word_no_finding(const glh_profile *profile);
