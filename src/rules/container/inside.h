/* Containers that cannot be watched from outside. */
#pragma once

#include "rules/writers.h"

/* For a runtime that gave up by itself. False for any other process. */
bool container_describe_refusal(struct context *it);

/* For a verdict that names no cause: says what was out of sight, and how to run cudiag inside. */
void container_advise_inside(struct context *it);
