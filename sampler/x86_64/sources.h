/* The hardware sources of x86. */
#pragma once
#include "sampler/perf/source.h"

extern const struct glh_perf_source glh_pebs, glh_ibs;
