/* A program whose memory profile is known, and the check of a profile against it. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Runs the program that suits `source`, in this process, for about two seconds. */
void glh_known_program(enum glh_source source);

/* Whether the profile shows what the program did. Either way, `*evidence` is a new sentence. */
bool glh_known_answer_holds(enum glh_source source, const glh_profile *profile, char **evidence);
