/* What `whatif` says, in the terminal and in JSON. Each returns a new string. */
#pragma once
#include "report/analysis/compare/whatif/prediction.h"

/* One sentence: "1.8 to 2.6 times as fast.". */
char *glh_whatif_verdict(const glh_whatif *whatif, const struct glh_prediction *prediction);

/* Lines of source, in the program's language, that make the change. */
char *glh_whatif_edit(const struct glh_prediction *prediction);

/* What the prediction cannot see. */
char *glh_whatif_limits(const glh_whatif *whatif);

/* The command that tests a finding, or NULL if no change of layout would. */
char *glh_whatif_command_for(const glh_profile *profile, const struct glh_finding *finding);
