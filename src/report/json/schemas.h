/* The tables that one file of this folder defines and another includes in its own. */
#pragma once

#include "report/json/schema.h"

extern const struct schema outcome_schema, frame_schema, process_schema;
extern const struct schema report_schema, rank_schema, crash_schema, loading_schema;
extern const struct schema cuda_use_schema, gpu_node_schema, build_schema, link_mode_schema;
