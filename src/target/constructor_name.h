/* The names of constructors, from the symbols of their files. */
#pragma once

#include "model/process.h"

/* Sets its symbol. Returns its last argument, which may be NULL. */
struct constructor *constructor_name(struct arena *arena, const struct process *process,
                                     struct constructor *constructor);
/* Too slow to do for a run that nobody reads. */
void constructor_name_all(struct arena *arena, struct processes *processes);
