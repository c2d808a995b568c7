/* The collector for exec and the dynamic loader. It reads files, and runs nothing. */
#pragma once

#include "model/process.h"

/* Fills `needed_by` and `found_by` of each object, and the choices behind --tree. */
void loading_annotate(struct arena *arena, struct process *process);

/* Finds the obstacles that a failed process met. `run` is the whole run, which shows what a
 * script did to the environment. With `search_fix`, searches the disk for a way round. */
void loading_investigate(struct arena *arena, struct process *process, const struct processes *run,
                         bool search_fix);

/* Follows #! lines from `process->path`, and leaves there the file that the kernel would map. */
void load_resolve(struct arena *arena, struct process *process);
/* Gives a process that was not run the objects that it would load and the obstacles that it would
 * meet. */
void load_predict(struct arena *arena, struct process *process, bool with_choices);
