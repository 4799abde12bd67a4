#include "report/views/text/finding.h"

#include "report/views/json/json.h"
#include "report/views/text/report_parts.h"
#include "report/views/text/usage.h"

/* NULL unless a simulation would settle the finding. */
static char *command_for(const glh_profile *profile, const struct glh_finding *finding)
{
    if (!finding->wants_simulation)
        return NULL;
    g_autofree char *program = glh_shell_word(profile->program ?: "PROGRAM");
    return g_strconcat("glheap sim --explain -- ", profile->command ?: program, NULL);
}

/* Kernel time is no part of the cost, so faults are weighed against all CPU time. */
static const char *whole_of(const glh_profile *profile, const struct glh_finding *finding)
{
    return finding->churn.faults ? "CPU time" : profile->measure;
}

static void print_finding(const struct glh_terminal *terminal, const glh_profile *profile,
                          size_t index)
{
    const struct glh_finding *finding = &profile->findings->items[index];
    g_auto(glh_finding_words) words = glh_word_finding(profile, finding);
    g_autofree char *lead = g_strdup_printf("%zu. ", index + 1), *place = glh_place(finding->line);
    g_autofree char *command = command_for(profile, finding);
    if (index)
        glh_newline(terminal);
    glh_paragraph(terminal, GLH_BOLD, lead, "%s: %s", words.kind, words.title->str);
    glh_paragraph(terminal, glh_share_style(finding->share), "   At stake: ", "%s of %s%s%s",
                  glh_percent(finding->share).text, whole_of(profile, finding),
                  *place ? ", at " : "", place);
    glh_paragraph(terminal, GLH_PLAIN, "   Evidence: ", "%s", words.evidence->str);
    glh_paragraph(terminal, GLH_GOOD, "   Change:   ", "%s", words.change->str);
    if (command) {
        glh_print(terminal, GLH_PLAIN, "   Confirm:  ");
        glh_print(terminal, GLH_ACCENT, "%s", command);
        glh_newline(terminal);
    }
}

void glh_view_findings(const struct glh_terminal *terminal, const glh_profile *profile)
{
    if (!profile->findings)
        return;
    glh_heading(terminal, "Findings");
    if (profile->findings->count == 0)
        glh_paragraph(terminal, GLH_PLAIN, "  ", "None: no known fault holds a tenth of the cost.");
    for (size_t i = 0; i < profile->findings->count; i++)
        print_finding(terminal, profile, i);
}

static json_t *json_of_finding(const glh_profile *profile, const struct glh_finding *finding)
{
    g_auto(glh_finding_words) words = glh_word_finding(profile, finding);
    g_autofree char *command = command_for(profile, finding);
    json_t *json = json_pack(
        "{s:s,s:o,s:o,s:o,s:o,s:s,s:o,s:o,s:o,s:o}", "kind", words.kind, "object",
        glh_json_text(finding->object->name), "object_index",
        glh_json_count(finding->object->index), "site", glh_json_location(finding->line), "share",
        glh_json_real(finding->share), "share_of", whole_of(profile, finding), "title",
        glh_json_text(words.title->str), "evidence", glh_json_text(words.evidence->str), "change",
        glh_json_text(words.change->str), "command", glh_json_text(command));
    if (finding->hot_fields.order)
        json_object_set_new(json, "order", glh_json_pieces(finding->hot_fields.order));
    if (finding->conflict.padding)
        json_object_set_new(json, "padding", glh_json_count(finding->conflict.padding));
    return json;
}

json_t *glh_json_findings(const glh_profile *profile)
{
    json_t *findings = json_array();
    for (size_t i = 0; profile->findings && i < profile->findings->count; i++)
        json_array_append_new(findings, json_of_finding(profile, &profile->findings->items[i]));
    return findings;
}
