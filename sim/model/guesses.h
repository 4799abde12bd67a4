/* The timing model's branch predictor: tagged tables for ever longer histories, of which the
 * longest that matches decides. A wrong guess empties the pipeline, so it limits the overlap of
 * misses. */
#pragma once
#include "sim/model/pipeline.h"

enum { GLH_HISTORIES = 4, GLH_GUESSES = 1 << 13 };

struct glh_guesser {
    uint64_t history;
    struct glh_guess {
        uint8_t tag, confidence;
        uint16_t outcome;
    } tables[GLH_HISTORIES][GLH_GUESSES];
};

/* Returns a bit for each branch of the path that was guessed wrongly, from the lowest. `target` is
 * where an indirect path went. */
uint64_t glh_guess_path(struct glh_guesser *guesser, const struct glh_code_path *path,
                        uint64_t target);
