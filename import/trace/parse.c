#include "import/trace/parse.h"

#include <glib.h>

#include "base/number.h"

#define MAX_ACCESS_BYTES 65536
#define EXPECTED_ADDRESS "a hexadecimal address of at most 64 bits"
#define EXPECTED_SIZE "a size from 1 to " G_STRINGIFY(MAX_ACCESS_BYTES) " bytes"

struct cursor {
    const char *at, *end;
};

const char *glh_trace_format_name(enum glh_trace_format format)
{
    return (const char *[]){"unknown", "Gleipnir", "Lackey", "Dinero", "Dinero"}[format];
}

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static inline char upper(char letter)
{
    return letter >= 'a' && letter <= 'z' ? (char)(letter - 'a' + 'A') : letter;
}

/* Steps to the next word. False if the last one has not ended. */
static inline bool end_word(struct cursor *in)
{
    bool has_ended = !*in->at || is_blank(*in->at);
    while (is_blank(*in->at))
        in->at++;
    return has_ended;
}

/* A word of one letter, in upper case; or 0. */
static inline char take_letter(struct cursor *in)
{
    char letter = upper(*in->at);
    in->at += letter != '\0';
    return end_word(in) ? letter : '\0';
}

static struct glh_word take_word(struct cursor *in)
{
    struct glh_word word = {in->at, strcspn(in->at, " \t")};
    in->at += word.length;
    end_word(in);
    return word;
}

static inline struct glh_word take_last_word(struct cursor *in)
{
    const char *end = in->end, *start = end;
    while (start > in->at && !is_blank(start[-1]))
        start--;
    for (in->end = start; in->end > in->at && is_blank(in->end[-1]);)
        in->end--;
    return (struct glh_word){start, (size_t)(end - start)};
}

static bool word_is(struct glh_word word, const char *text)
{
    return word.length == strlen(text) && g_ascii_strncasecmp(word.chars, text, word.length) == 0;
}

static inline bool take_hexadecimal(struct cursor *in, uint64_t *value)
{
    return glh_scan_number(&in->at, 16, value);
}

static inline bool take_decimal(struct cursor *in, uint64_t *value)
{
    return glh_scan_digits(&in->at, 10, value);
}

/* `letters` stand for a read, a write, a fetch and a modify. */
static inline bool set_kind(struct glh_trace_entry *entry, char letter, const char letters[4])
{
    entry->kind = !letter                ? GLH_ENTRY_NOTHING
                  : letter == letters[2] ? GLH_ENTRY_FETCH
                                         : GLH_ENTRY_ACCESS;
    entry->access = letter == letters[0]   ? GLH_READ
                    : letter == letters[1] ? GLH_WRITE
                    : letter == letters[3] ? GLH_READ | GLH_WRITE
                                           : 0;
    return letter && (entry->access || entry->kind == GLH_ENTRY_FETCH);
}

static const char *parse_lackey(struct cursor in, struct glh_trace_entry *entry)
{
    if (upper(in.at[0]) == 'S' && upper(in.at[1]) == 'B')
        return NULL;
    if (!set_kind(entry, take_letter(&in), "LSIM"))
        return "I, L, S or M first, as in Lackey's other lines";
    if (!take_hexadecimal(&in, &entry->address) || *in.at++ != ',')
        return EXPECTED_ADDRESS ", then a comma";
    end_word(&in);
    return take_decimal(&in, &entry->bytes) && in.at == in.end ? NULL : EXPECTED_SIZE " last";
}

static const char *parse_dinero(struct cursor in, struct glh_trace_entry *entry, bool is_extended)
{
    enum { COPY_BACK = 4, INVALIDATE }; /* after read, write, fetch and miscellaneous */
    const char *letters = is_extended ? "RWIMCV" : "012345";
    char letter = take_letter(&in);
    const char *found = letter ? strchr(letters, letter) : NULL;
    if (!found)
        return is_extended ? "r, w, i, m, c or v first, as in Dinero's other lines"
                           : "a digit from 0 to 5 first, as in Dinero's other lines";
    ptrdiff_t type = found - letters;
    /* A copy-back only cleans lines, which changes no count here. */
    if (type < COPY_BACK)
        set_kind(entry, "RWIR"[type], "RWI");
    else if (type == INVALIDATE)
        entry->kind = GLH_ENTRY_INVALIDATION;
    if (!take_hexadecimal(&in, &entry->address) || !end_word(&in))
        return EXPECTED_ADDRESS;
    if (is_extended)
        return take_hexadecimal(&in, &entry->bytes) && end_word(&in) ? NULL : EXPECTED_SIZE;
    /* Dinero takes each of these for the word that holds it. */
    entry->bytes = 4;
    entry->address &= ~3ULL;
    return NULL;
}

/* 0 unless the word is one such as LV, GS or H-3. */
static inline enum glh_origin origin_of_tag(struct glh_word tag)
{
    if (tag.length < 2)
        return 0;
    char first = upper(tag.chars[0]), second = upper(tag.chars[1]);
    if (tag.length == 2 && (second == 'V' || second == 'S'))
        return first == 'L'   ? GLH_FROM_STACK
               : first == 'G' ? GLH_FROM_GLOBAL
               : first == 'H' ? GLH_FROM_MALLOC
                              : 0;
    return second != '-' ? 0 : first == 'H' ? GLH_FROM_MALLOC : first == 'M' ? GLH_FROM_MMAP : 0;
}

/* Cuts a variable down to its name: "grid[3].y" to "grid", and "main_c_42.8" to "main_c_42". */
/* In C, or in Fortran. */
static inline bool starts_path(const char *at)
{
    return *at == '[' || *at == '.' || *at == '%' ||
           (*at == '(' && (g_ascii_isdigit(at[1]) || at[1] == '-'));
}

static inline void split_name(struct glh_trace_entry *entry, bool has_path)
{
    struct glh_word *name = &entry->name;
    if (has_path) {
        size_t length = 1;
        while (length < name->length && !starts_path(name->chars + length))
            length++;
        entry->path = (struct glh_word){name->chars + length, name->length - length};
        name->length = length;
        return;
    }
    const char *dot = memrchr(name->chars, '.', name->length);
    struct cursor offset = {dot ? dot + 1 : NULL, name->chars + name->length};
    entry->has_offset = dot && take_decimal(&offset, &entry->offset) && offset.at == offset.end;
    if (entry->has_offset)
        name->length = (size_t)(dot - name->chars);
}

/* A C++ function's name can hold blanks, so the variable is read from the end. */
static const char *parse_names(struct cursor in, struct glh_trace_entry *entry)
{
    struct cursor rest = {in.at + strcspn(in.at, " \t"), in.end};
    struct glh_word name = take_last_word(&rest);
    struct glh_word tag = take_last_word(&rest);
    entry->origin = origin_of_tag(tag);
    if (entry->origin) {
        entry->name = name;
        split_name(entry, tag.chars[1] != '-');
        in.end = rest.end;
    }
    entry->function = (struct glh_word){in.at, (size_t)(in.end - in.at)};
    return entry->function.length ? NULL : "a function after the segment";
}

/* Early versions wrote no thread or segment, but a frame and a thread before a local's name:
 * "main LV 0 1 count". */
static const char *parse_early_names(struct cursor in, struct glh_trace_entry *entry)
{
    struct cursor rest = in;
    struct glh_word name = take_last_word(&rest), thread = take_last_word(&rest);
    take_last_word(&rest);
    entry->thread = 1;
    entry->segment = '\0';
    if (origin_of_tag(take_last_word(&rest)) != GLH_FROM_STACK || !g_ascii_isdigit(*thread.chars))
        return parse_names(in, entry);
    take_decimal(&(struct cursor){thread.chars}, &entry->thread);
    entry->origin = GLH_FROM_STACK;
    entry->name = name;
    split_name(entry, true);
    entry->function = (struct glh_word){in.at, (size_t)(rest.end - in.at)};
    return entry->function.length && !(entry->thread >> 30) ? NULL
                                                            : "a function, a frame and a thread";
}

static const char *parse_mark(struct cursor in, struct glh_trace_entry *entry)
{
    struct cursor text = in;
    take_last_word(&text);
    if (word_is(take_last_word(&text), "at"))
        in = text;
    entry->kind = GLH_ENTRY_MARK;
    entry->name = (struct glh_word){in.at, (size_t)(in.end - in.at)};
    return NULL;
}

static const char *parse_block_event(struct cursor in, struct glh_trace_entry *entry)
{
    struct glh_word keyword = take_word(&in);
    entry->origin = word_is(keyword, "MALLOC")    ? GLH_FROM_MALLOC
                    : word_is(keyword, "CALLOC")  ? GLH_FROM_CALLOC
                    : word_is(keyword, "REALLOC") ? GLH_FROM_REALLOC
                                                  : 0;
    if (!entry->origin && !word_is(keyword, "FREE"))
        return NULL;
    entry->kind = entry->origin ? GLH_ENTRY_ALLOCATION : GLH_ENTRY_FREE;
    if (!take_hexadecimal(&in, &entry->address) || !end_word(&in))
        return EXPECTED_ADDRESS;
    if (entry->origin && (!take_decimal(&in, &entry->bytes) || !end_word(&in)))
        return "the block's size in decimal";
    entry->name = take_word(&in);
    return entry->origin && !entry->name.length ? "the block's name" : NULL;
}

static const char *parse_member(struct cursor in, struct glh_trace_entry *entry)
{
    entry->kind = GLH_ENTRY_MEMBER;
    entry->name = take_word(&in);
    uint64_t *numbers[] = {&entry->offset, &entry->bytes, &entry->stride};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!take_decimal(&in, numbers[i]) || !end_word(&in))
            return "the member's offset, size and stride in decimal";
    entry->path = take_word(&in);
    return entry->path.length ? NULL : "the member's name";
}

static const char *parse_event(struct cursor in, struct glh_trace_entry *entry)
{
    struct glh_word keyword = take_word(&in);
    if (!keyword.length)
        return "a keyword after X";
    if (g_ascii_isdigit(keyword.chars[0]))
        return parse_block_event(in, entry);
    if (word_is(keyword, "MARK"))
        return parse_mark(in, entry);
    if (word_is(keyword, "MEMBER"))
        return parse_member(in, entry);
    if (word_is(keyword, "STATS"))
        entry->kind = GLH_ENTRY_STOP;
    return NULL;
}

/* Early versions wrote "START PID 7" and "END PID 7". */
static bool is_early_event(struct cursor in)
{
    struct glh_word keyword = take_word(&in);
    return (word_is(keyword, "START") || word_is(keyword, "END")) && word_is(take_word(&in), "PID");
}

static const char *parse_gleipnir(struct cursor in, struct glh_trace_entry *entry)
{
    struct cursor line = in;
    char letter = take_letter(&in);
    if (letter == 'X')
        return parse_event(in, entry);
    if (!set_kind(entry, letter, "LS\0M"))
        return is_early_event(line) ? NULL : "L, S, M or X first, as in Gleipnir's other lines";
    if (!take_hexadecimal(&in, &entry->address) || !end_word(&in))
        return EXPECTED_ADDRESS;
    if (!take_decimal(&in, &entry->bytes) || !end_word(&in))
        return EXPECTED_SIZE;
    if (*in.at && !g_ascii_isdigit(*in.at))
        return parse_early_names(in, entry);
    if (!take_decimal(&in, &entry->thread) || !end_word(&in) || entry->thread >> 30)
        return "a thread's number after the size";
    char segment = entry->segment = take_letter(&in);
    if (segment != 'S' && segment != 'H' && segment != 'G' && segment != 'M')
        return "the segment S, H, G or M after the thread";
    return parse_names(in, entry);
}

static enum glh_trace_format recognise(struct cursor in)
{
    if (upper(in.at[0]) == 'S' && upper(in.at[1]) == 'B' && is_blank(in.at[2]))
        return GLH_FORMAT_LACKEY;
    if (is_early_event(in))
        return GLH_FORMAT_GLEIPNIR;
    char letter = take_letter(&in);
    uint64_t address;
    if (letter == 'X')
        return GLH_FORMAT_GLEIPNIR;
    if (!letter || !take_hexadecimal(&in, &address))
        return GLH_FORMAT_UNKNOWN;
    if (*in.at == ',')
        return GLH_FORMAT_LACKEY;
    /* Both have an M, but only Gleipnir has more after the size. */
    end_word(&in);
    take_word(&in);
    if (letter == 'M' && in.at >= in.end)
        return GLH_FORMAT_EXTENDED_DINERO;
    return strchr("LSM", letter)      ? GLH_FORMAT_GLEIPNIR
           : strchr("RWICV", letter)  ? GLH_FORMAT_EXTENDED_DINERO
           : strchr("012345", letter) ? GLH_FORMAT_DINERO
                                      : GLH_FORMAT_UNKNOWN;
}

/* A comment, or one of Valgrind's own lines: "==123==", "--123--" or "**123**". */
static inline bool is_comment(const char *line)
{
    char mark = line[0];
    return mark == '#' || ((mark == '=' || mark == '-' || mark == '*') && line[1] == mark);
}

static const char *parse_as(enum glh_trace_format format, struct cursor in,
                            struct glh_trace_entry *entry)
{
    switch (format) {
    case GLH_FORMAT_UNKNOWN:
        return "a line of a Gleipnir, Lackey or Dinero trace";
    case GLH_FORMAT_GLEIPNIR:
        return parse_gleipnir(in, entry);
    case GLH_FORMAT_LACKEY:
        return parse_lackey(in, entry);
    default:
        return parse_dinero(in, entry, format == GLH_FORMAT_EXTENDED_DINERO);
    }
}

const char *glh_trace_parse(enum glh_trace_format *format, char *line, char *end,
                            struct glh_trace_entry *entry)
{
    while (end > line && is_blank(end[-1]))
        *--end = '\0'; /* so that no step over blanks passes the end */
    struct cursor in = {line, end};
    end_word(&in);
    /* Zeroing the whole entry would take an eighth of the time. */
    entry->kind = GLH_ENTRY_NOTHING;
    entry->function.length = entry->name.length = entry->path.length = entry->offset = 0;
    entry->has_offset = false;
    if (in.at == in.end || is_comment(in.at))
        return NULL;
    if (*format == GLH_FORMAT_UNKNOWN)
        *format = recognise(in);
    const char *expected = parse_as(*format, in, entry);
    if (expected || (entry->kind != GLH_ENTRY_ACCESS && entry->kind != GLH_ENTRY_FETCH))
        return expected;
    if (entry->bytes < 1 || entry->bytes > MAX_ACCESS_BYTES)
        return EXPECTED_SIZE;
    return entry->address + entry->bytes - 1 < entry->address ? "an access that ends below 2^64"
                                                              : NULL;
}
