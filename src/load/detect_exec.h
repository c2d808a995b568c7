/* Obstacles to exec: the process's own, and those of the commands that it tried to run. */
#pragma once

#include "load/detection.h"

/* In the process's own exec. Returns whether there was one. */
bool detect_in_exec(struct detection *detection);
/* In the script that it interpreted, and in the programs that it tried to run. */
void detect_in_commands(struct detection *detection);
