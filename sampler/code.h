/* The part of the program's code that may be read around an instruction. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct glh_code {
    uint64_t start, end; /* readable, and at most a few pages; empty if the instruction is not */
    bool starts_function;
    bool in_module; /* or else generated, and liable to change at any time */
};

/* `address` is running, or ran a moment ago in this thread, so that nobody may unmap it. */
struct glh_code glh_code_around(uint64_t address);
