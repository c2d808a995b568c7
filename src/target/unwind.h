/* Walks a stopped thread's stack. It reads memory only; names come later. */
#pragma once

#include "target/unwind_libdw.h"

/* So many of the innermost frames get a digest of the registers that hold their values, unless it
 * takes libdw to find them. */
enum { UNWIND_DIGESTED_FRAMES = 256 };

static inline uint64_t unwind_digest(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 32;
}

/* The frames last as long as `arena`. */
struct raw_stack unwind_stack(struct arena *arena, struct memory *memory,
                              const struct registers *registers);

/* Where the function that holds an address begins, by .eh_frame_hdr; 0 without that. */
uint64_t unwind_function_start(struct memory *memory, uint64_t address);
