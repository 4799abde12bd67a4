/* Chooses among the stops of each route, which depends on the other routes. */
#pragma once
#include "report/symbols/naming/candidate.h"

/* Sets the `stop` of each struct glh_candidate. A member is the name, unless it is generic or the
 * routes reach it in different objects. */
void glh_choose_stops(const GPtrArray *candidates);
