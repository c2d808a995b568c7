/* A sandbox such as Landlock's, or a user namespace, denies a process the descriptors of cudiag,
 * through which the auditor reaches its log. Both functions take a process at its exec stop that
 * has been given the auditor's variables. If the auditor turns out unable to start, they are taken
 * away again before the loader reads them. */
#pragma once

#include "trace/tracer.h"

#define SANDBOX_ROOM_FOR_COPY WIRE_COPY_FOLDER "2147483647"

/* For any process that has no namespace or root that hides them. */
void sandbox_check(struct tracee *tracee, int memory);
/* Has the process make its own log, which can be opened from outside; and likewise a copy of an
 * auditor that it cannot see, for which it must have been given SANDBOX_ROOM_FOR_COPY. */
void sandbox_enter(struct tracer *tracer, struct tracee *tracee, int memory, bool copies_auditor);
