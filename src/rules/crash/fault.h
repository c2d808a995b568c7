/* What the rules about crashes all say: the fault in words, the constructor, the frames. */
#pragma once

#include "model/rule.h"

/* The process's own code caused a fatal signal: the CPU raised it, or the program did. */
bool fault_is_own(const struct process *process);
/* The CPU raised it. */
bool fault_is_accident(const struct process *process);
bool fault_in_start_up(const struct process *process);

/* The innermost frame outside the runtime; else the innermost in any file; else NULL. */
const struct frame *fault_frame(const struct process *process);
/* "constructor NAME of libx.so", or "start-up code" where that is all that is known. */
const char *fault_constructor_words(struct arena *arena, const struct process *process);

/* Evidence: the constructor that was running, if any, and how its object came to be loaded. */
void fault_tell_constructor(const struct inquiry *inquiry, struct finding *finding);
/* Evidence: the frames outside the runtime. */
void fault_tell_frames(struct arena *arena, struct finding *finding, const struct frames *frames);
/* Evidence: the fault in words, the constructor and the frames. Also sets the subject. */
void fault_tell(const struct inquiry *inquiry, struct finding *finding);
/* Fixes that follow from the constructor: an unset variable, an unwanted preload. */
void fault_fix_constructor(const struct inquiry *inquiry, struct finding *finding);
/* A fix of last resort: where to look, and how to get a source line. */
void fault_fix_by_debugging(const struct inquiry *inquiry, struct finding *finding);
