/* The host threads that were waiting in the driver at the timeout. */
#pragma once

#include "rules/writers.h"

/* Evidence: each wait with its callers, the longest first. Also the fix for a call that waits for
 * kernels without seeming to. */
void waits_describe_all(struct context *it);
