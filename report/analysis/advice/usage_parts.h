/* What usage.c asks of its other files. */
#pragma once
#include "report/analysis/advice/usage.h"
#include "report/analysis/profile/layout.h"

/* A new array of the type's struct glh_piece, whose names are interned. */
GArray *glh_pieces_of(const struct glh_type *type, bool opens_structs);

/* Adds what one access's loop touches to a use's pieces. `samples` are that access's own. */
void glh_use_add_pieces(struct glh_use *use, const glh_object *object, const GArray *pieces,
                        const struct glh_access_reading *reading, const GPtrArray *samples);

/* Where each of the profile's samples comes among those of its thread. Free it with g_free. */
uint32_t *glh_sample_ordinals(const glh_profile *profile);

/* One use's samples, as successive places of each thread. */
typedef struct glh_trail glh_trail;
glh_trail *glh_trail_new(const glh_profile *profile, const uint32_t *ordinals,
                         const GPtrArray *samples);
void glh_trail_free(glh_trail *trail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_trail, glh_trail_free)

/* Sets the pattern, the stride and the column loop of a use that has its pieces and its order. */
void glh_use_find_pattern(struct glh_use *use, const struct glh_type *type, const glh_trail *trail);

enum glh_order glh_trail_order(const glh_trail *trail);

/* From the lowest address to the highest, but for outliers; 0 with too few. */
uint64_t glh_trail_extent(const glh_trail *trail);

/* The largest number of bytes that most moves are a multiple of; 0 with too few. */
uint64_t glh_trail_spacing(const glh_trail *trail);

/* The same for all moves. */
uint64_t glh_trail_grain(const glh_trail *trail);

/* The length of the rows of a block that is walked column after column; 0 if none shows. */
uint64_t glh_trail_row_bytes(const glh_trail *trail, uint64_t block_bytes);
