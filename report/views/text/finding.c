/* The findings. */
#include "report/views/common/finding_words.h"
#include "report/views/common/whatif_words.h"
#include "report/views/text/sections.h"

static void print_finding(const struct glh_terminal *terminal, const glh_profile *profile,
                          size_t index)
{
    const struct glh_finding *finding = &profile->findings->items[index];
    g_auto(glh_finding_words) words = glh_word_finding(profile, finding);
    g_autofree char *lead = g_strdup_printf("%zu. ", index + 1), *place = glh_place(finding->line);
    g_autofree char *command = glh_finding_command(profile, finding);
    if (index)
        glh_newline(terminal);
    glh_paragraph(terminal, GLH_BOLD, lead, "%s: %s", words.kind, words.title->str);
    glh_paragraph(terminal, glh_share_style(finding->share), "   At stake: ", "%s of %s%s%s",
                  glh_percent(finding->share).text, glh_finding_whole(profile, finding),
                  *place ? ", at " : "", place);
    glh_paragraph(terminal, GLH_PLAIN, "   Evidence: ", "%s", words.evidence->str);
    glh_paragraph(terminal, GLH_GOOD, "   Change:   ", "%s", words.change->str);
    if (command) {
        glh_print(terminal, GLH_PLAIN, "   Confirm:  ");
        glh_print(terminal, GLH_ACCENT, "%s", command);
        glh_newline(terminal);
    }
    g_autofree char *whatif = glh_whatif_command_for(profile, finding);
    if (whatif) {
        glh_print(terminal, GLH_PLAIN, "   Predict:  ");
        glh_print(terminal, GLH_ACCENT, "%s", whatif);
        glh_newline(terminal);
    }
}

void glh_section_findings(const struct glh_terminal *terminal, const glh_profile *profile)
{
    if (!profile->findings)
        return;
    glh_heading(terminal, "Findings");
    g_autofree char *none = profile->findings->count ? NULL : glh_word_no_finding(profile);
    if (none)
        glh_paragraph(terminal, GLH_PLAIN, "  ", "%s", none);
    for (size_t i = 0; i < profile->findings->count; i++)
        print_finding(terminal, profile, i);
}
