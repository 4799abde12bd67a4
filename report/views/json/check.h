/* `glheap check` as the JSON of docs/json.md, and as SARIF 2.1.0. Each returns a new reference. */
#pragma once
#include <jansson.h>

#include "report/analysis/check/check.h"

json_t *glh_json_check(const glh_check *check, bool is_complete);
json_t *glh_sarif_check(const glh_check *check, bool is_complete);
