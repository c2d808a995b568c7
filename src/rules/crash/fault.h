/* What the rules about crashes all say: the fault in words, the constructor, the frames. */
#pragma once

#include "rules/frames.h"

/* The process's own code caused a fatal signal: the CPU raised it, or the program did. */
bool fault_is_own(const struct process *process);
/* The CPU raised it. */
bool fault_is_accident(const struct process *process);
bool fault_in_start_up(const struct process *process);

/* "constructor NAME of libx.so", or "start-up code" where that is all that is known. */
const char *fault_constructor_words(struct arena *arena, const struct process *process);

/* Evidence: the constructor that was running, if any, and how its object came to be loaded. */
void fault_describe_constructor(struct context *it);
/* Facts and key: the signal or the status that it ended with, and where. */
void fault_identify(struct context *it);
/* Evidence: the fault in words, the constructor and the frames. Also sets the subject. */
void fault_describe(struct context *it);
/* Fixes that follow from the constructor: an unset variable, an unwanted preload. */
void fault_advise_constructor(struct context *it);
/* A fix of last resort: where to look, and how to get a source line. */
void fault_advise_debugging(struct context *it);
