/* What usage.c asks of its other files. */
#pragma once
#include "report/analysis/advice/usage.h"
#include "report/analysis/profile/layout.h"

/* A new array of the type's struct glh_flat_member, whose names are interned. */
GArray *glh_members_of(const struct glh_type *type, bool opens_structs);

/* Adds what one access's loop touches to a use's members. `samples` are that access's own. */
void glh_use_add_members(struct glh_use *use, const glh_object *object, const GArray *members,
                         const struct glh_access_shape *shape, const GPtrArray *samples);

double glh_straddling_part(const glh_object *object, uint64_t line_bytes);

/* Where each of the profile's samples comes among those of its thread. Free it with g_free. */
uint32_t *glh_sample_ordinals(const glh_profile *profile);

/* One use's samples, as successive places of each thread. */
typedef struct glh_addresses glh_addresses;
glh_addresses *glh_addresses_new(const glh_profile *profile, const uint32_t *ordinals,
                                 const GPtrArray *samples);
void glh_addresses_free(glh_addresses *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(glh_addresses, glh_addresses_free)

/* Sets the pattern, the stride and the column loop of a use that has its members and its order. */
void glh_use_find_pattern(struct glh_use *use, const struct glh_type *type,
                          const glh_addresses *series);

enum glh_order glh_addresses_order(const glh_addresses *series);

/* From the lowest address to the highest, but for outliers; 0 with too few. */
uint64_t glh_addresses_extent(const glh_addresses *series);

/* The largest number of bytes that most moves are a multiple of; 0 with too few. */
uint64_t glh_addresses_spacing(const glh_addresses *series);

/* The same for all moves. */
uint64_t glh_addresses_grain(const glh_addresses *series);

/* The length of the rows of a block that is walked column after column; 0 if none shows. */
uint64_t glh_addresses_row_bytes(const glh_addresses *series, uint64_t block_bytes);
