/* The commands. Each gets its own name as argv[0], and returns the exit status; one that fails sets
 * `error` to a line with the cause and the remedy, which main prints. */
#pragma once
#include <glib.h>

enum {
    GLH_EXIT_GATE = 1,  /* a check that the user asked for did not hold */
    GLH_EXIT_ERROR = 2, /* our own errors */
};

typedef int glh_command(int argc, char **argv, GError **error);

glh_command glh_record_command, glh_report_command, glh_annotate_command, glh_heap_command,
    glh_diff_command, glh_sim_command, glh_compare_command, glh_whatif_command, glh_trace_command,
    glh_replay_command, glh_import_command, glh_html_command, glh_export_command, glh_pack_command,
    glh_doctor_command, glh_check_command;
