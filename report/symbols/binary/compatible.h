/* Whether two types can describe the same memory. */
#pragma once
#include "report/symbols/binary/types.h"

/* A one-byte scalar, which may alias any type. */
bool glh_type_is_byte(const struct glh_type *type);

/* The same but for typedefs and signedness. */
bool glh_types_compatible(const struct glh_type *a, const struct glh_type *b);

/* Whether `outer` is, or holds, a type compatible with `inner` at an offset. */
bool glh_type_has_at(const struct glh_type *outer, uint64_t offset, const struct glh_type *inner);

/* Whether `derived` is more than `base`, and starts with it or with all of its members. */
bool glh_type_extends(const struct glh_type *derived, const struct glh_type *base);
