/* Containers that cannot be watched from outside. */
#pragma once

#include "rules/writers.h"

/* For a verdict that names no cause: says what was out of sight, and how to run cudiag inside. */
void container_advise_inside(struct context *it);
