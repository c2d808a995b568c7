/* The ranks among the processes of one run. */
#pragma once

#include "rules/job/hang_pattern.h"
#include "rules/job/link.h"

/* For each rank, the process that stands for it: the one that runs the MPI program, if any does. */
struct rank_processes VEC(const struct process *);
struct rank_processes launches_list_ranks(struct arena *arena, const struct evidence *evidence);
/* Of the launches whose launcher is in the run, the one most in need of a verdict. Each branch's
 * `run` is a process. */
struct job_hang launches_find_hang(struct arena *arena, const struct evidence *evidence);
