/* Walks a stopped thread's stack. It reads memory only; names come later. */
#pragma once

#include "target/memory.h"

struct raw_frame {
    uint64_t pc, sp;
    bool exact; /* pc is the instruction itself, not a return address after a call */
};

struct raw_stack {
    struct VEC(struct raw_frame) frames;
    bool cut_short; /* at the limit on frames */
};

/* The frames last as long as `arena`. */
struct raw_stack unwind_stack(struct arena *arena, struct memory *memory,
                              const struct registers *registers);

/* The second unwinder, for unwind.c. Adds to the stack until it holds `limit` frames. */
void unwind_with_libdw(struct arena *arena, struct memory *memory,
                       const struct registers *registers, size_t limit, struct raw_stack *stack);
/* Where the function that holds an address begins, by .eh_frame_hdr; 0 without that. */
uint64_t unwind_function_start(struct memory *memory, uint64_t address);
