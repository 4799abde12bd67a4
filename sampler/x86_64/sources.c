#include "sampler/x86_64/sources.h"

const struct glh_perf_source *const glh_hardware_sources[] = {&glh_pebs, &glh_ibs, NULL};

const char *const glh_core_pmus[] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower", NULL};
