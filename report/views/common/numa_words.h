/* The finding remote-memory, in words. */
#pragma once
#include "report/analysis/profile/profile.h"

/* Appends a title without a full stop, and whole sentences to the others. */
void glh_word_remote_memory(const glh_object *object, GString *title, GString *evidence,
                            GString *change);
