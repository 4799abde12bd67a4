#include "sim/tool/branches.h"

enum { HISTORIES = 128, ADDRESSES = 128, TARGETS = 512, WEAKLY_TAKEN = 2, STRONGLY_TAKEN = 3 };

/* Saturating counters, chosen by the last branches' outcomes and by this one's address. */
bool glh_mispredicts_condition(uint64_t address, bool is_taken)
{
    static uint8_t counters[HISTORIES][ADDRESSES];
    static uint32_t history;
    uint8_t *counter = &counters[history][address % ADDRESSES];
    bool is_wrong = (*counter >= WEAKLY_TAKEN) != is_taken;
    *counter += is_taken ? *counter < STRONGLY_TAKEN : -(*counter > 0);
    history = (history * 2 + is_taken) % HISTORIES;
    return is_wrong;
}

bool glh_mispredicts_target(uint64_t address, uint64_t target)
{
    static uint64_t last_targets[TARGETS];
    bool is_wrong = last_targets[address % TARGETS] != target;
    last_targets[address % TARGETS] = target;
    return is_wrong;
}
