/* A sandbox such as Landlock's, or a user namespace, denies a process the descriptors of cudiag,
 * through which the auditor reaches its log. Both functions take a process at its exec stop that
 * has been given the auditor's variables. If the auditor turns out unable to start, they are taken
 * away again before the loader reads them. */
#pragma once

#include "trace/tracer.h"

/* For any process that shares our user namespace. */
void sandbox_check(struct tracee *tracee, int memory);
/* Has the process make its own log, which can be opened from outside. */
void sandbox_enter_user_namespace(struct tracer *tracer, struct tracee *tracee, int memory);
