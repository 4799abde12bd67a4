/* A branch predictor of the size and design that Cachegrind documents, so that the two agree. Each
 * function learns the outcome, and returns whether it was mispredicted. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

bool glh_mispredicts_condition(uint64_t address, bool is_taken);
bool glh_mispredicts_target(uint64_t address, uint64_t target);
