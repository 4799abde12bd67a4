/* The findings, in words and in JSON. */
#pragma once
#include <jansson.h>

#include "report/analysis/advice/finding.h"
#include "report/views/common/terminal.h"

void glh_view_findings(const struct glh_terminal *terminal, const glh_profile *profile);

/* A new reference to an array, in the order of the profile's findings. */
json_t *glh_json_findings(const glh_profile *profile);

/* The title has no full stop; the others are whole sentences. */
typedef struct {
    const char *kind; /* "hot-fields" */
    GString *title, *evidence, *change;
} glh_finding_words;

glh_finding_words glh_word_finding(const glh_profile *profile, const struct glh_finding *finding);
void glh_finding_words_clear(glh_finding_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glh_finding_words, glh_finding_words_clear)
