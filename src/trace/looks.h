/* The looks at processes that are still alive, and the order in which they are taken. */
#pragma once

#include "trace/supervisor.h"

/* At the deadline of --timeout. Then ends the job, unless that ends by itself meanwhile. */
void looks_at_overdue_job(struct supervisor *supervisor);
/* Under --pid. False if there is no such process. */
bool looks_at_running_job(struct supervisor *supervisor);
