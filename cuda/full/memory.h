/* Fills and verifies a GPU's free memory, and measures its bandwidth. */
#pragma once

#include "subject.h"

/* False if a call of the driver failed. */
bool memory_test(struct subject *gpu);
