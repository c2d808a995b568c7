/* Compares a process's files with the host's, while its root can be reached. */
#pragma once

#include "model/process.h"

/* Fills in `container` for each process that has a root of its own and does not skip its files.
 * It comes after the other collectors, whose paths it goes by. */
void container_describe_all(struct arena *arena, struct processes *processes);
