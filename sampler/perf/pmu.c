#include "sampler/perf/pmu.h"

#include <string.h>

#include "base/number.h"
#include "base/small_file.h"
#include "base/text.h"

enum { CONTENT_BYTES = 128 };

static bool read_file(struct glh_pmu pmu, const char *folder, const char *file,
                      char content[CONTENT_BYTES])
{
    char path[1024];
    struct glh_text text = GLH_TEXT(path);
    const char *parts[] = {pmu.sysfs, "/bus/event_source/devices/", pmu.name, "/", folder, file};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        glh_text_add(&text, parts[i]);
    return !text.cut && glh_read_small_file(path, content, CONTENT_BYTES) >= 0;
}

bool glh_pmu_has(struct glh_pmu pmu, const char *folder, const char *file)
{
    char content[CONTENT_BYTES];
    return read_file(pmu, folder, file, content);
}

bool glh_pmu_number(struct glh_pmu pmu, const char *folder, const char *file, uint64_t *number)
{
    char content[CONTENT_BYTES];
    const char *at = content;
    return read_file(pmu, folder, file, content) && glh_scan_number(&at, 10, number) && !*at;
}

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    *text += found ? length : 0;
    return found;
}

/* Spreads `value`, from its lowest bit up, over ranges such as "8-15,40-47" or "18". */
static bool deposit(const char *ranges, uint64_t value, __u64 *word)
{
    do {
        uint64_t first, last;
        if (!glh_scan_number(&ranges, 10, &first))
            return false;
        last = first;
        if ((skip(&ranges, "-") && !glh_scan_number(&ranges, 10, &last)) || last >= 64)
            return false;
        for (uint64_t bit = first; bit <= last; bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    } while (skip(&ranges, ","));
    return !*ranges && !value;
}

bool glh_pmu_set_term(struct glh_pmu pmu, const char *term, uint64_t value,
                      struct perf_event_attr *attr)
{
    char content[CONTENT_BYTES];
    const char *at = content;
    if (!read_file(pmu, "format/", term, content))
        return false;
    __u64 *word = skip(&at, "config:")    ? &attr->config
                  : skip(&at, "config1:") ? &attr->config1
                  : skip(&at, "config2:") ? &attr->config2
                                          : NULL;
    return word && deposit(at, value, word);
}

bool glh_pmu_encode(struct glh_pmu pmu, const char *terms, struct perf_event_attr *attr)
{
    uint64_t type;
    if (!glh_pmu_number(pmu, "", "type", &type))
        return false;
    attr->type = (uint32_t)type;
    for (bool more = *terms; more; more = skip(&terms, ",")) {
        char name[32];
        struct glh_text text = GLH_TEXT(name);
        glh_text_add_part(&text, terms, strcspn(terms, "=,"));
        terms += text.length;
        uint64_t value = 1;
        if ((skip(&terms, "=") && !glh_scan_number(&terms, 10, &value)) ||
            !glh_pmu_set_term(pmu, name, value, attr))
            return false;
    }
    return !*terms;
}

bool glh_pmu_encode_event(struct glh_pmu pmu, const char *event, struct perf_event_attr *attr)
{
    char terms[CONTENT_BYTES];
    return read_file(pmu, "events/", event, terms) && *terms && glh_pmu_encode(pmu, terms, attr);
}
