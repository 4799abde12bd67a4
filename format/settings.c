#include "format/settings.h"

#include "base/number.h"

#define AT(member) offsetof(struct glh_settings, member)
#define KIB 1024ULL
#define SECOND 1000000000ULL
#define YEAR (SECOND * 3600 * 24 * 365)

const struct glh_option glh_options[] = {
    {"output", "GLHEAP_OUTPUT", GLH_VALUE_PATH, AT(output), 0, 0, "FILE", "a file name",
     "Write FILE; %p is the process, %h the host and %r the rank"},
    {"source", "GLHEAP_SOURCE", GLH_VALUE_SOURCE, AT(source), GLH_SOURCE_AUTO, GLH_SOURCE_FAULTS,
     "NAME", "auto, pebs, ibs, timer or faults",
     "Sample with auto (the default), pebs, ibs, timer or faults"},
    {"rate", "GLHEAP_RATE", GLH_VALUE_COUNT, AT(rate), 1, 50000, "HZ", "a rate from 1 to 50000",
     "Samples per CPU second (default: 250 for the timer, 1000 for the others)"},
    {"depth", "GLHEAP_DEPTH", GLH_VALUE_COUNT, AT(depth), 1, GLH_MAX_DEPTH, "N",
     "a depth from 1 to 128", "Frames kept of each call stack (default: 16)"},
    {"min-latency", "GLHEAP_MIN_LATENCY", GLH_VALUE_COUNT, AT(min_latency), 3, 65535, "CYCLES",
     "a number of cycles from 3 to 65535", "With pebs or ibs, sample only loads this slow"},
    {"stores", "GLHEAP_STORES", GLH_VALUE_SWITCH, AT(stores), 0, 1, NULL, "1 or 0",
     "With pebs, sample stores too"},
    {"max-size", "GLHEAP_MAX_SIZE", GLH_VALUE_SIZE, AT(max_size), KIB *KIB, 16 * KIB *KIB *KIB,
     "SIZE", "a size from 1M to 16G",
     "Thin the samples to keep the file under SIZE (default: 64M)"},
    {"max-files", "GLHEAP_MAX_FILES", GLH_VALUE_COUNT, AT(max_files), 1, 1000000, "N",
     "a number from 1 to 1000000", "Record at most N of the run's processes (default: 1000)"},
    {"max-total", "GLHEAP_MAX_TOTAL", GLH_VALUE_SIZE, AT(max_total), KIB *KIB,
     16 * KIB *KIB *KIB *KIB, "SIZE", "a size from 1M to 16384G",
     "Keep the children's files together under SIZE (default: 2G)"},
    {"min-block", "GLHEAP_MIN_BLOCK", GLH_VALUE_SIZE, AT(min_block), 0, KIB *KIB *KIB, "BYTES",
     "a size of at most 1G", "Count smaller blocks together, with no call stack"},
    {"delay", "GLHEAP_DELAY", GLH_VALUE_TIME, AT(delay_ns), 0, YEAR, "TIME",
     "a time such as 30, 500ms, 10m or 2h", "Start sampling after TIME"},
    {"duration", "GLHEAP_DURATION", GLH_VALUE_TIME, AT(duration_ns), 1, YEAR, "TIME",
     "a time above 0, such as 30, 500ms, 10m or 2h", "Sample for TIME only"},
    {"leaks", "GLHEAP_LEAKS", GLH_VALUE_SWITCH, AT(leaks), 0, 1, NULL, "1 or 0",
     "Scan memory for leaks at exit"},
    {"light", "GLHEAP_LIGHT", GLH_VALUE_SWITCH, AT(light), 0, 1, NULL, "1 or 0",
     "Cost less: estimate the counts of small blocks, and keep 5 frames of their stacks"},
    {0},
};

struct word {
    const char *text;
    uint64_t value;
};

static const struct word switches[] = {{"1", 1},  {"yes", 1}, {"on", 1},    {"true", 1}, {"0", 0},
                                       {"no", 0}, {"off", 0}, {"false", 0}, {0}};
static const struct word no_units[] = {{"", 1}, {0}};
static const struct word size_units[] = {{"", 1},         {"b", 1},         {"k", KIB},
                                         {"kb", KIB},     {"kib", KIB},     {"m", 1 << 20},
                                         {"mb", 1 << 20}, {"mib", 1 << 20}, {"g", 1 << 30},
                                         {"gb", 1 << 30}, {"gib", 1 << 30}, {0}};
static const struct word time_units[] = {
    {"", SECOND},         {"s", SECOND},        {"ms", SECOND / 1000},     {"m", 60 * SECOND},
    {"min", 60 * SECOND}, {"h", 3600 * SECOND}, {"d", SECOND * 3600 * 24}, {0}};

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_word(const char *word, const char *text)
{
    for (text = skip_blanks(text); *word && *word == lower_case(*text); word++)
        text++;
    return !*word && !*skip_blanks(text);
}

static bool parse_word(const struct word *words, const char *text, uint64_t *value)
{
    for (; words->text; words++) {
        if (is_word(words->text, text)) {
            *value = words->value;
            return true;
        }
    }
    return false;
}

static bool parse_source(const char *text, uint64_t *value)
{
    for (enum glh_source source = 0; source < GLH_SOURCE_COUNT; source++) {
        if (is_word(glh_source(source)->name, text)) {
            *value = source;
            return true;
        }
    }
    return false;
}

static bool parse_quantity(const struct word *units, const char *text, uint64_t *value)
{
    uint64_t whole = 0, millionths = 0, unit;
    const char *start = text = skip_blanks(text);
    bool has_digits = glh_scan_digits(&text, 10, &whole);
    if (!has_digits && text > start)
        return false;
    if (*text == '.')
        for (uint64_t place = 100000; *++text >= '0' && *text <= '9'; place /= 10) {
            millionths += place * (uint64_t)(*text - '0');
            has_digits = true;
        }
    if (!has_digits || !parse_word(units, text, &unit) || (unit == 1 && millionths))
        return false;
    uint64_t fraction = unit / 1000000 * millionths + unit % 1000000 * millionths / 1000000;
    return !__builtin_mul_overflow(whole, unit, value) &&
           !__builtin_add_overflow(*value, fraction, value);
}

bool glh_value_parse(enum glh_value_kind kind, const char *text, uint64_t *value)
{
    switch (kind) {
    case GLH_VALUE_SOURCE:
        return parse_source(text, value);
    case GLH_VALUE_SWITCH:
        return parse_word(switches, text, value);
    case GLH_VALUE_COUNT:
        return parse_quantity(no_units, text, value);
    case GLH_VALUE_SIZE:
        return parse_quantity(size_units, text, value);
    case GLH_VALUE_TIME:
        return parse_quantity(time_units, text, value);
    default:
        return false;
    }
}

bool glh_option_parse(const struct glh_option *option, const char *text,
                      struct glh_settings *settings)
{
    void *member = (char *)settings + option->offset;
    if (option->kind == GLH_VALUE_PATH) {
        if (*text)
            *(const char **)member = text;
        return *text;
    }
    uint64_t value;
    if (!glh_value_parse(option->kind, text, &value) || value < option->least ||
        value > option->most)
        return false;
    *(uint64_t *)member = value;
    return true;
}

const char *glh_settings_conflict(const struct glh_settings *settings)
{
    if (settings->light && settings->leaks)
        return "--leaks needs exact counts, which --light gives up; leave one of them out";
    if (settings->light && settings->min_block)
        return "--min-block counts small blocks together, and --light by site; leave one of them "
               "out";
    return NULL;
}
