/* The node's part of the JSON report. */
#pragma once

#include "report/json/schema.h"

extern const struct schema rank_schema, host_schema, other_node_schema;
