/* Which line of a shell profile, or which module, gave our own environment a setting. */
#pragma once

#include "model/bisection.h"

/* Fills in `file`, `line` and `module`, where it finds them. */
void setting_origin_find(struct arena *arena, const struct strings *environment,
                         struct bad_setting *setting);
