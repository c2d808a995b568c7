/* The real loader's account of its search. */
#pragma once

#include "model/process.h"

/* Has the real loader repeat its search for this process under rtld-audit, and fills in
 * `process->audit`. The loader only lists: no code of the program or its libraries runs. */
bool trace_replay(struct arena *arena, const char *audit_module, struct process *process);
