/* Objects from classic ICC that call legacy cuBLAS. */
#pragma once

#include "model/process.h"

/* Fills in `process->build.legacy_callers`. Cheap unless the process has cuBLAS in it. */
void legacy_find_callers(struct arena *arena, struct process *process);
