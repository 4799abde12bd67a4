/* The NUMA nodes of a sample's CPU and of its page. On one node none of this makes a call. */
#pragma once
#include "sampler/sample.h"

/* Reads the machine's nodes. True if there are several. */
bool glh_numa_start(const char *sysfs);

/* Sets the sample's nodes, as far as they are known. Returns why the page's could not be asked
 * for, as a sentence; or NULL. */
const char *glh_numa_locate(struct glh_raw_sample *sample);
