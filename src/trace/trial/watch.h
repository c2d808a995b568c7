/* Ends a trial as soon as it has worked for long enough. */
#pragma once

#include "trace/supervisor.h"

/* Like supervisor_watch: false if the run is overdue, and has yet to be ended. */
bool trial_watch(struct supervisor *supervisor, struct trial_limits *trial);
