/* Steps that must not be cut in half, should cudiag be killed. */
#pragma once

#include <stdbool.h>

/* How long to wait for a file system: while the program has yet to start, and afterwards. */
enum { STALL_BEFORE_RUN_S = 2, STALL_AFTER_RUN_S = 10 };

/* Runs `step` in a worker, and returns nothing but success and errno: ETIMEDOUT if one call took
 * `stall_s` seconds, in which case the step may still be done later. */
bool uninterrupted_run(bool (*step)(const void *context), const void *context, int stall_s);
