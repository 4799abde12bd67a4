/* Builds a string in a fixed buffer, where libc's formatting may not be called. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Always terminated. What does not fit is dropped, and sets `cut`. */
struct glh_text {
    char *chars;
    size_t capacity;
    size_t length;
    bool cut;
};

static inline struct glh_text glh_text_in(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct glh_text){.chars = buffer, .capacity = capacity};
}

#define GLH_TEXT(array) glh_text_in(array, sizeof(array))

static inline void glh_text_add_part(struct glh_text *text, const char *part, size_t most)
{
    for (size_t i = 0; i < most && part[i] && !text->cut; i++) {
        text->cut = text->length + 1 == text->capacity;
        if (!text->cut)
            text->chars[text->length++] = part[i];
    }
    text->chars[text->length] = '\0';
}

static inline void glh_text_add(struct glh_text *text, const char *part)
{
    glh_text_add_part(text, part, SIZE_MAX);
}

static inline void glh_text_add_number(struct glh_text *text, uint64_t number)
{
    char digits[21] = "", *first = digits + 20;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    glh_text_add(text, first);
}
