/* A sanitizer hooks the same functions as we do, and the C library's that we call, before it is
 * ready for them. So we only forward in a program that has one. */
#pragma once
#include <stdbool.h>

bool glh_has_sanitizer(void);
