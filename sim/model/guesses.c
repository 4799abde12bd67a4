#include "sim/model/guesses.h"

enum { MOST_CONFIDENCE = 3, MOST_BRANCHES = 64 };

static uint64_t mix(uint64_t value)
{
    return (value ^ value >> 29) * 0x9e3779b97f4a7c15ULL;
}

static void learn(struct glh_guess *guess, uint16_t outcome)
{
    if (guess->outcome == outcome)
        guess->confidence += guess->confidence < MOST_CONFIDENCE;
    else if (guess->confidence)
        guess->confidence--;
    else
        guess->outcome = outcome;
}

static bool guesses_wrongly(struct glh_guesser *guesser, uint64_t place, uint16_t outcome)
{
    static const uint64_t masks[GLH_HISTORIES] = {0, 0xfff, 0xfffffff, UINT64_MAX};
    struct glh_guess *guesses[GLH_HISTORIES];
    uint8_t tags[GLH_HISTORIES];
    int chosen = 0;
    for (int i = 0; i < GLH_HISTORIES; i++) {
        uint64_t hash = mix(place * 0xc2b2ae3d27d4eb4fULL + (guesser->history & masks[i]));
        guesses[i] = &guesser->tables[i][(hash >> 48) % GLH_GUESSES];
        tags[i] = (uint8_t)(hash >> 40);
        chosen = guesses[i]->tag == tags[i] ? i : chosen;
    }
    /* An entry that has never been right is no better than the branch's habit. */
    bool is_wrong = guesses[guesses[chosen]->confidence ? chosen : 0]->outcome != outcome;
    if (is_wrong && guesses[chosen]->outcome != outcome && chosen + 1 < GLH_HISTORIES) {
        struct glh_guess *longer = guesses[chosen + 1];
        if (longer->confidence)
            longer->confidence--;
        else
            *longer = (struct glh_guess){tags[chosen + 1], 0, outcome};
    }
    if (chosen)
        learn(guesses[chosen], outcome);
    learn(guesses[0], outcome);
    guesser->history = guesser->history << 2 ^ mix(place + outcome) >> 60;
    return is_wrong;
}

uint64_t glh_guess_path(struct glh_guesser *guesser, const struct glh_code_path *path,
                        uint64_t target)
{
    uint64_t wrong = 0;
    unsigned count = 0;
    const struct glh_op *last = path->ops + path->op_count - 1;
    for (const struct glh_op *op = path->ops; op <= last && count < MOST_BRANCHES; op++) {
        if (!(op->flags & GLH_OP_BRANCHES))
            continue;
        uint16_t outcome = op < last           ? 0
                           : path->is_indirect ? (uint16_t)(mix(target) >> 48)
                                               : path->leaves_early;
        wrong |= (uint64_t)guesses_wrongly(guesser, op->place, outcome) << count++;
    }
    return wrong;
}
