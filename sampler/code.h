/* The part of the program's code that may be read around an instruction. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct glh_code {
    uint64_t start, end; /* readable, and at most a few pages; empty if the instruction is not */
    uint64_t shift;      /* its bytes lie this far from its addresses, if they are a copy */
    bool starts_function;
    bool in_module; /* or else generated, and liable to change at any time */
};

/* `address` is running, so that nobody may unmap it; or else modules are held, and generated code
 * is read into glh_generated_code_copy, of GLH_SMALLEST_PAGE bytes. */
struct glh_code glh_code_around(uint64_t address);
extern __thread uint8_t *glh_generated_code_copy __attribute__((tls_model("initial-exec")));

/* Set while a sample of another process is examined. It is always NULL in the library. */
extern const struct glh_other_process {
    void *context;
    struct glh_code (*code_around)(void *context, uint64_t address);
    bool (*read)(void *context, uint64_t address, unsigned bytes, uint64_t *value);
} * glh_other_process;
