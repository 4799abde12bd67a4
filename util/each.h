/* Loops over GLib's arrays. The array must not change size meanwhile. */
#pragma once
#include <glib.h>

/* `item` points to each element of a GArray of `type`. */
#define GLH_EACH(type, item, array)                                                                \
    for (__typeof__(type) *(item) = (void *)(array)->data;                                         \
         (item) && (item) < (__typeof__(type) *)(void *)(array)->data + (array)->len; (item)++)

/* `item` is each element of a GPtrArray of pointers to `type`. */
#define GLH_EACH_POINTER(type, item, array)                                                        \
    for (__typeof__(type) **item##_at = (void *)(array)->pdata, *(item) = NULL;                    \
         item##_at && item##_at < (__typeof__(type) **)(array)->pdata + (array)->len &&            \
         ((item) = *item##_at, 1);                                                                 \
         item##_at++)

/* For comparison functions: -1, 0 or 1. */
#define GLH_ORDER(left, right) (((left) > (right)) - ((left) < (right)))
