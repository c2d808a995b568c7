/* How the failures of a job's processes bear on each other. */
#pragma once

#include "rules/writers.h"

/* It was ended by another process of the job, or by a reader that had had enough. */
bool process_tree_is_victim(const struct evidence *evidence, const struct process *process);
/* Under a launcher that the run holds: the first rank to exit with a failure, or NULL. */
const struct process *process_tree_first_failed_rank(const struct evidence *evidence);
bool process_tree_is_ancestor(const struct evidence *evidence, const struct process *ancestor,
                              const struct process *process);
/* Whether this process's failure can have been passed up to the top. */
bool process_tree_can_explain(const struct evidence *evidence, const struct process *process);
/* Evidence: the descendants whose fate was not seen. Returns whether any could be behind the
 * outcome. */
bool process_tree_describe_released(struct context *it);
/* Evidence and a fix, if the process is an MPI launcher. Returns whether it is. */
bool process_tree_describe_launcher(struct context *it);
/* Evidence, where the top process ended otherwise than this one: the link is inferred. */
void process_tree_describe_doubt(struct context *it);
