/* Works out from ELF files how a program was built. */
#pragma once

#include "model/process.h"

/* The compilers, the linkage of each runtime, and the link modes that match. */
void build_describe(struct arena *arena, struct process *process);
/* Cheap unless the process has cuBLAS in it. */
void build_find_legacy_callers(struct arena *arena, struct process *process);
bool build_is_intel_runtime(const char *library);
