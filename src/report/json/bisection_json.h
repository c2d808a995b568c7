/* The runs of --bisect, and what they show. */
#pragma once

#include "report/json/schema.h"

extern const struct schema experiment_schema, bisection_schema;
