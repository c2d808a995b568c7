/* The table that leads to all the others. */
#pragma once

#include "report/json/schema.h"

extern const struct schema report_schema;
