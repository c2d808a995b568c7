/* Whether a run that was ended alive still did any work, by its stacks and its output. */
#pragma once

#include "model/evidence.h"

/* Its use of the CPU is a way of waiting. */
bool work_is_only_spinning(struct arena *arena, const struct evidence *evidence);
/* From `late_ns` on. `earlier` are the last words of a run that failed. */
bool work_shows_in_output(const struct evidence *evidence, const struct strings *earlier,
                          int64_t late_ns);
