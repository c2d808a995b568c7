/* The slower of the two unwinders. It takes its tables from the files, not from memory. */
#pragma once

#include "target/memory.h"

struct raw_frame {
    uint64_t pc, sp;
    bool exact;           /* pc is the instruction itself, not a return address after a call */
    bool through_auditor; /* as in struct frame */
    const struct frame *interpreted; /* for a script's frame; pc then only tells places apart */
    uint64_t registers_digest;       /* see unwind.h */
};

struct raw_stack {
    struct VEC(struct raw_frame) frames;
    bool cut_short; /* at the limit on frames, or where the rest cannot be known */
};

/* `registers` are by DWARF number. The frames last as long as `arena`. */
struct raw_stack unwind_with_libdw(struct arena *arena, struct memory *memory,
                                   const uint64_t *registers, size_t frame_limit);
