/* The JSON names of a process's use of NCCL. */
#pragma once

#include "report/json/schema.h"

extern const struct schema nccl_use_schema;
