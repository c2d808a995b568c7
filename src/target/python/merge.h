/* Puts a thread's Python frames among its native ones. */
#pragma once

#include "target/python/stacks.h"
#include "target/unwind.h"

/* Python's frames take the place of the evaluation loop's, and of the interpreter's own frames
 * between two of them. False, with the stack as it was, if the thread runs no Python that can be
 * read. The frames last as long as the target. */
bool python_merge(struct target *target, const struct registers *registers,
                  struct raw_stack *stack);
/* The Python frames of the thread with these registers, or NULL. */
const struct python_stack *python_thread(struct target *target, const struct registers *registers);
