/* Finds the program and the libraries of a core on this machine. */
#pragma once

#include "target/core/contents.h"

/* Sets the process's path, image and objects. Each object's path leads to the build that was
 * loaded, unless its `on_disk` says otherwise. `program` may be NULL. */
void core_objects_find(struct target *target, struct core *core, const char *program);
