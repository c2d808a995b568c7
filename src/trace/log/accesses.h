/* The variables that a run read and the paths that it wrote, from the logs of all its processes. */
#pragma once

#include "trace/log/log.h"
#include "trace/request.h"

/* Passes over a record of another kind. */
void accesses_take(struct arena *arena, struct accesses *accesses, const struct record *record);
/* `log` may be NULL. */
void accesses_note_end(struct accesses *accesses, const struct process *process,
                       const struct log *log);
