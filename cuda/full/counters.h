/* What NVML knows of a GPU's settings, and of the errors in its memory. */
#pragma once

#include "subject.h"

/* Sends those that can be read. */
void counters_send(const struct subject *gpu);
