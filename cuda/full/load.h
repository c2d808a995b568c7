/* Runs the energy grid for seconds on end, and watches the results and the clock. */
#pragma once

#include "../grid.h"
#include "subject.h"

/* `grid` has been computed and checked. False if a call of the driver failed. */
bool load_test(struct subject *gpu, struct grid *grid);
