#include "format/sources.h"

static const struct glh_source_traits sources[GLH_SOURCE_COUNT] = {
    [GLH_SOURCE_AUTO] = {"auto"},
    [GLH_SOURCE_TIMER] = {"timer", "seconds", "user CPU time", "Time", "Nanoseconds",
                          "User CPU time", "cpu", .is_time = true, .has_probes = true,
                          .shows_sharing = true},
    [GLH_SOURCE_PEBS] = {"pebs", "cycles", "load latency", "Cycles", "Cycles", "Load latency",
                         "latency_cycles", .has_levels = true, .is_hardware = true,
                         .times_hits = true},
    [GLH_SOURCE_IBS] = {"ibs", "cycles", "the latency of loads that missed L1", "Cycles", "Cycles",
                        "Miss latency", "latency_cycles", .has_levels = true, .is_hardware = true,
                        .shows_sharing = true},
    [GLH_SOURCE_FAULTS] = {"faults", "faults", "page faults", "Faults", "Faults", "Page faults",
                           "page_faults", .counts_faults = true},
    [GLH_SOURCE_SIM] = {"sim", "modelled cycles", "the modelled cycles of data accesses", "Cycles",
                        "Cycles", "Modelled cycles", "modelled_cycles", .has_levels = true,
                        .is_simulated = true},
};

const struct glh_source_traits *glh_source(enum glh_source source)
{
    return &sources[source < GLH_SOURCE_COUNT ? source : GLH_SOURCE_AUTO];
}
