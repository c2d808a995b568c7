/* Start-up as a Chrome trace-event file, which Perfetto opens. */
#pragma once

#include "model/evidence.h"

const char *timeline_text(struct arena *arena, const struct evidence *evidence);
