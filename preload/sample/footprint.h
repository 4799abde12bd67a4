/* Measures the memory that the library itself takes in the process. */
#pragma once
#include <stdbool.h>

/* Raises the recording's figure, if it is time to look again. Safe in a signal handler. */
void glh_footprint_note(bool at_once);
