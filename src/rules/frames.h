/* Backtraces in findings. */
#pragma once

#include "rules/writers.h"

/* The innermost frame outside the runtime; else the innermost in any file; else NULL. */
const struct frame *frames_suspect(const struct frames *frames);
/* Evidence: the frames outside the runtime. */
void frames_describe(struct context *it, const struct frames *frames);

enum precision { TO_THE_FUNCTION, TO_THE_LINE };
/* Facts and key: the place of the failure. Passes over NULL, and over a frame of the runtime. */
void frames_identify(struct context *it, const struct frame *frame, enum precision precision);
