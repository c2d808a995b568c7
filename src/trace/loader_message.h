/* Recovers the loader's fatal message without touching the program's standard error. */
#pragma once

#include "target/memory.h"

/* `sp` is the stack pointer at the loader's exit. NULL if no message is found. */
const char *loader_message_find(struct arena *arena, struct memory *memory, uint64_t sp);
