/* Why an object's measured share differs from its simulated one. */
#pragma once
#include "report/analysis/compare/comparison.h"

/* Gives each row with a large difference the likeliest reason that its evidence supports. */
void glh_explain_disagreements(glh_comparison *comparison);
