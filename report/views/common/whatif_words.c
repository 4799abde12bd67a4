#include "report/views/common/whatif_words.h"

#include "report/analysis/compare/whatif/proposal.h"
#include "report/views/common/terminal.h"

char *glh_whatif_verdict(const glh_whatif *whatif, const struct glh_prediction *prediction)
{
    static const char *const leads[] = {[GLH_GAINS] = "The",
                                        [GLH_GAINS_NOTHING] = "It gains nothing: the",
                                        [GLH_LOSES] = "It loses: the"};
    if (prediction->is_untried)
        return g_strdup("It could not be tried, so what it would gain is not known.");
    int digits = prediction->high < 2 ? 2 : 1;
    return g_strdup_printf("%s %s would run %.*f to %.*f times as fast.", leads[prediction->effect],
                           whatif->is_part ? "simulated part" : "whole program", digits,
                           prediction->low, digits, prediction->high);
}

char *glh_whatif_limits(const glh_whatif *whatif)
{
    static const char *const of_kind[GLH_CHANGE_KINDS] = {
        [GLH_SPLIT] = " Code that holds a pointer to a split element will need a way to its other "
                      "half.",
        [GLH_TRANSPOSE] = " Swapping the loops instead of transposing may gain more, as the other "
                          "loops keep their order.",
        [GLH_ARENA] = " An arena is taken to spare the calls of malloc and free, and to start "
                      "again whenever it is empty."};
    GString *text = g_string_new(
        "This ran today's machine code on the new addresses. It cannot see the code that the "
        "compiler would make after the edit, which may vectorise or unroll otherwise, nor where "
        "the allocator would then put other data. Times are modelled CPU time with page faults, "
        "summed over threads; input, output and other work of the kernel will dilute a gain.");
    if (whatif->is_part)
        g_string_append(text, " The rest of the run may gain more or less, and page faults count "
                              "only in a part that begins with the program.");
    for (enum glh_change_kind kind = 0; kind < GLH_CHANGE_KINDS; kind++) {
        bool is_tried = false;
        GLH_EACH (const struct glh_prediction, prediction, whatif->predictions)
            is_tried |= prediction->change->kind == kind;
        if (is_tried && of_kind[kind])
            g_string_append(text, of_kind[kind]);
    }
    return g_string_free(text, false);
}

char *glh_whatif_command_for(const glh_profile *profile, const struct glh_finding *finding)
{
    g_autoptr(GPtrArray) changes = glh_changes_new();
    glh_propose_changes(profile, finding, changes);
    if (!changes->len)
        return NULL;
    GString *command = g_string_new("glheap whatif");
    GLH_EACH_POINTER (const glh_relayout, change, changes) {
        g_autofree char *word = glh_shell_word(change->option);
        g_string_append_printf(command, " %s", word);
    }
    g_autofree char *program = glh_shell_word(profile->program ?: "PROGRAM");
    g_string_append_printf(command, " -- %s", profile->command ?: program);
    return g_string_free(command, false);
}
