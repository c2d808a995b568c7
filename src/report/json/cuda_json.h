/* CUDA's part of the JSON report. */
#pragma once

#include "report/json/schema.h"

extern const struct schema cuda_use_schema, gpu_node_schema;
