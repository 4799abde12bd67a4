/* The leak scan's results. None of these prints anything unless a scan was asked for. */
#pragma once
#include <jansson.h>

#include "report/analysis/build/leaks.h"
#include "report/views/text/report_parts.h"

void glh_section_leaks(const struct glh_page *page);
void glh_section_leaks_of(const struct glh_page *page, const glh_object *object);

/* "1,024 bytes in 2 blocks"; a new string. */
char *glh_leak_amount(struct glh_leak_total total);

/* For a profile that has a leak_scan. Returns a new reference. */
json_t *glh_json_leak_scan(const glh_profile *profile);
