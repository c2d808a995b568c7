/* What rules say of the constructor that was running when a process failed. */
#pragma once

#include "rules/writers.h"

bool culprit_in_start_up(const struct process *process);

/* "constructor NAME of libx.so", or "start-up code" where that is all that is known. */
const char *culprit_words(struct arena *arena, const struct process *process);

/* Evidence: the constructor that was running, if any, and how its object came to be loaded. */
void culprit_describe(struct context *it);
/* Fixes that follow from the constructor: an unset variable, an unwanted preload. */
void culprit_advise(struct context *it);
