/* `glheap report`: the sections, in order. */
#include "report/views/text/sections.h"

void glh_view_report(const struct glh_terminal *terminal, const glh_profile *profile, guint top)
{
    const struct glh_page page = {terminal, profile, top};
    glh_view_summary(terminal, profile);
    glh_section_objects(&page);
    glh_section_contents(&page);
    glh_section_object_levels(&page);
    glh_section_group_levels(&page, "Line", profile->groups[GLH_BY_LINE]);
    glh_section_simulation(terminal, profile, top);
    glh_section_numa(&page);
    glh_section_sharing(&page);
    glh_section_imbalance(&page);
    glh_section_phases(&page);
    glh_section_leaks(&page);
    glh_view_notes(terminal, profile);
    glh_paragraph(terminal, GLH_DIM, "- ",
                  "For more: report --object=NAME, report --by=field, annotate, heap.");
    glh_section_findings(terminal, profile);
}
