/* Steps that must not be cut in half, should cudiag be killed. */
#pragma once

#include <stdbool.h>

/* Runs `step` in a copy of this process, so it can return nothing but success and errno. */
bool uninterrupted_run(bool (*step)(const void *context), const void *context);
