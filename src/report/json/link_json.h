/* The link modes' part of the JSON report. */
#pragma once

#include "report/json/schema.h"

extern const struct schema build_schema, link_mode_schema;
