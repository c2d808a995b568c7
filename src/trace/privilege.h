/* Gives a setuid or setgid program, or one with file capabilities, its privileges back. */
#pragma once

#include "trace/tracer.h"

/* Takes a process at its exec stop. Once resumed, it repeats that exec and is let go of. */
void privilege_restore(struct tracee *tracee);
