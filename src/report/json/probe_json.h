/* The probe's part of the JSON report. */
#pragma once

#include "report/json/schema.h"

extern const struct schema probe_schema, gpu_rate_schema;
