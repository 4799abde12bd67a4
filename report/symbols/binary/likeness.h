/* Whether two types can describe the same memory. */
#pragma once
#include "report/symbols/binary/types.h"

/* char and its kin, which may stand for anything. */
bool glh_type_is_byte(const struct glh_type *type);

/* The same but for typedefs and signedness. */
bool glh_type_alike(const struct glh_type *a, const struct glh_type *b);

/* Whether `outer` is, or holds, something like `inner` at an offset. */
bool glh_type_has_at(const struct glh_type *outer, uint64_t offset, const struct glh_type *inner);

/* Whether `derived` is more than `base`, and starts with it or with all of its members. */
bool glh_type_extends(const struct glh_type *derived, const struct glh_type *base);
