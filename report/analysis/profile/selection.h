/* Finds the objects that a user means by --object. */
#pragma once
#include "report/analysis/profile/profile.h"

/* The objects (glh_object *), costliest first, that have this name, or are from this FILE:LINE, or
 * else have the one name that contains it in any letter case. Fails with the likely ones. */
GPtrArray *glh_select_objects(const glh_profile *profile, const char *wanted, GError **error);
