/* A failed dlopen in a container that kept the auditor out. */
#pragma once

#include "model/process.h"

/* If the process ended with dlerror's words, gives it the calls that they imply, and returns true.
 * The file in them may be only a dependency of the one that it asked for. */
bool unseen_dlopen_infer(struct arena *arena, struct process *process);
