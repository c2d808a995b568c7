/* One line on the terminal of standard error, which is written over and in the end removed. */
#pragma once

#include <stdbool.h>

#include "model/probe.h"

/* Whether standard error is a terminal that we have in the foreground. */
bool probe_progress_can_be_shown(void);
/* The step that each GPU is in. */
void probe_progress_show(const struct probe *probe);
void probe_progress_clear(void);
