/* A first look at the recordings to merge: whether they belong together, and how they line up. */
#pragma once
#include "report/analysis/profile/profile.h"

typedef struct glh_prescan glh_prescan;

glh_prescan *glh_prescan_new(glh_profile *profile);
void glh_prescan_free(glh_prescan *prescan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_prescan, glh_prescan_free)

/* Reads no more of a file than the prescan needs. */
glh_recording *glh_prescan_open(const char *path, GError **error);

/* Adds a process to the profile. */
void glh_prescan_add(glh_prescan *prescan, const glh_recording *recording);

/* Sets the profile's source and metadata. Fails if the runs differ in program, unit, caches or job.
 */
bool glh_prescan_finish(glh_prescan *prescan, GError **error);

/* The number of a process's group by rank, or -1 for none. */
int64_t glh_prescan_rank(const glh_prescan *prescan, const struct glh_process *process);

/* The one in use at the end, else that of most samples, else GLH_SOURCE_AUTO. */
enum glh_source glh_source_of(const glh_recording *recording);
