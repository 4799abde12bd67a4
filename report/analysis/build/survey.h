/* A first look at the recordings to merge: whether they belong together, and how they line up. */
#pragma once
#include "report/analysis/profile/profile.h"

typedef struct glh_survey glh_survey;

glh_survey *glh_survey_new(glh_profile *profile);
void glh_survey_free(glh_survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_survey, glh_survey_free)

/* Reads no more of a file than a survey needs. */
glh_recording *glh_survey_open(const char *path, GError **error);

/* Adds a process to the profile. */
void glh_survey_add(glh_survey *survey, const glh_recording *recording);

/* Settles the profile's source and facts. Fails if the runs differ in program, unit or caches. */
bool glh_survey_finish(glh_survey *survey, GError **error);

/* The number of a process's group by rank, or -1 for none. */
int64_t glh_survey_rank(const glh_survey *survey, const struct glh_process *process);

/* The one in use at the end, else that of most samples, else GLH_SOURCE_AUTO. */
enum glh_source glh_source_of(const glh_recording *recording);
