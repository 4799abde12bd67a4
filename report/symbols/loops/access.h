/* Reads the machine code round memory accesses. */
#pragma once
#include "report/read/recording.h"
#include "report/symbols/loops/shape.h"

/* An unrolled loop spreads its cost over many instructions, so near ones are weighed together. */
static inline bool glh_access_is_near(uint64_t instruction, uint64_t other)
{
    return MAX(instruction, other) - MIN(instruction, other) <= 512;
}

/* Keeps the functions that it has read, since hot accesses come in groups. */
typedef struct glh_access_reader glh_access_reader;
glh_access_reader *glh_access_reader_new(void);
void glh_access_reader_free(glh_access_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_access_reader, glh_access_reader_free)

/* False if the code is gone and no answer was packed, or if it is no access that can be read.
 * The larger its `share` of the cost, the longer a function is worth reading for it. */
bool glh_access_read(glh_access_reader *reader, glh_binary *binary,
                     const struct glh_access_path *path, double share,
                     struct glh_access_shape *shape);

/* Reads a recording's hot accesses, so that glh_symbols_pack stores the answers. */
void glh_access_read_hot(glh_symbols *symbols, const glh_recording *recording);
