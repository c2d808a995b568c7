/* Long lists of ranks and hosts, written short. */
#pragma once

#include "base/vec.h"

/* Both sort their argument. "0-2,5" */
const char *ranges_of_numbers(struct arena *arena, struct numbers *numbers);
/* "login1,node[01-04,07]", as Slurm reads it. */
const char *ranges_of_hosts(struct arena *arena, struct strings *hosts);
