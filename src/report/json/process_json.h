/* A process's part of the JSON report. */
#pragma once

#include "report/json/schema.h"

extern const struct schema outcome_schema, process_schema;
