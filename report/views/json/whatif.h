#pragma once
#include "report/analysis/compare/whatif/prediction.h"
#include "report/views/json/json.h"

json_t *glh_json_whatif(const glh_whatif *whatif);
