/* Finds the access that an interrupted thread was waiting for. For signal handlers. */
#pragma once
#include "sampler/sample.h"

/* Sets the sample's instruction, address, recovery, access and width. Where an instruction has
 * several addresses, `pick` chooses one, so it should differ at random from sample to sample. */
void glh_recover(const ucontext_t *interrupted, unsigned pick, struct glh_raw_sample *sample);

/* Sets the width, and adds to the access, of a sample whose instruction the kernel has named. */
void glh_describe_access(struct glh_raw_sample *sample);

uint64_t glh_interrupted_at(const ucontext_t *interrupted);
