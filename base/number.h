/* Reads numbers where strtoull may not be called, or is too slow. No blanks and no signs. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* 16 or more for what is no digit. */
static inline unsigned glh_digit_value(char character)
{
    unsigned digit = (unsigned char)character - (unsigned)'0';
    unsigned letter = ((unsigned char)character | ('a' - 'A')) - (unsigned)'a';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

/* Moves `*text` past all the digits. False if there are none, or if the number overflows. */
static inline bool glh_scan_digits(const char **text, unsigned base, uint64_t *number)
{
    const char *first = *text, *at = first;
    uint64_t value = 0;
    bool overflows = false;
    for (unsigned digit; (digit = glh_digit_value(*at)) < base; at++) {
        overflows |= __builtin_mul_overflow(value, base, &value);
        overflows |= __builtin_add_overflow(value, digit, &value);
    }
    *text = at;
    *number = value;
    return at > first && !overflows;
}

/* The same in hexadecimal after 0x, and otherwise in `base`. */
static inline bool glh_scan_number(const char **text, unsigned base, uint64_t *number)
{
    bool has_prefix = (*text)[0] == '0' && ((*text)[1] == 'x' || (*text)[1] == 'X');
    *text += has_prefix ? 2 : 0;
    return glh_scan_digits(text, has_prefix ? 16 : base, number);
}
