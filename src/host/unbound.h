/* What a process missed in its container, and the host has. */
#pragma once

#include "model/process.h"

/* Fills in `process->container.unbound`. `run` holds the process and those that started it. */
void unbound_find(struct arena *arena, const struct processes *run, struct process *process);
