/* One self-contained page: the files in page/, with the profiles inside as JSON. */
#pragma once
#include "report/analysis/profile/profile.h"
#include "report/analysis/profile/source.h"

/* Either profile may be NULL; with both, it fails unless they can be compared. With no `sources`,
 * the page holds no source text. However large the profiles, it stays under 10 MB. */
GString *glh_html_page(const glh_profile *measured, const glh_profile *simulated,
                       glh_sources *sources, GError **error);
