/* The JSON names of where ranks stand. */
#pragma once

#include "report/json/schema.h"

extern const struct schema position_schema, position_group_schema;
