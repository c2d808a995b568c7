/* How the failures of a job's processes bear on each other. */
#pragma once

#include "model/finding.h"

/* It was ended by another process of the job, or by a reader that had had enough. */
bool family_is_victim(const struct process *process);
bool family_is_ancestor(const struct evidence *evidence, const struct process *elder,
                        const struct process *process);
/* Whether this process's failure can have been passed up to the top. */
bool family_can_explain(const struct evidence *evidence, const struct process *process);
