/* How the failures of a job's processes bear on each other. */
#pragma once

#include "rules/writers.h"

/* It was ended by another process of the job, or by a reader that had had enough. */
bool job_is_victim(const struct evidence *evidence, const struct process *process);
/* Under a launcher that the run holds: the first rank to exit with a failure, or NULL. */
const struct process *job_first_failed_rank(const struct evidence *evidence);
/* Whether this process's failure can have been passed up to the top. */
bool job_can_explain(const struct evidence *evidence, const struct process *process);
/* Evidence, where the top process ended otherwise than this one: the link is inferred. */
void job_describe_doubt(struct context *it);
