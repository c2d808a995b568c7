/* Gives a setuid or file-capability program back what being traced took from it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

/* Takes a thread at its exec stop, and leaves it untraced or dead. Returns the program's path, or
 * NULL if that stayed hidden. */
const char *privilege_restore(struct arena *arena, pid_t pid);
