/* The findings of --probe that stand beside that of the CUDA stack as a whole. */
#pragma once

#include "model/finding.h"

/* `report` has one finding so far. Adds the others, and chooses the verdict anew. */
void health_add_findings(struct arena *arena, struct report *report);
