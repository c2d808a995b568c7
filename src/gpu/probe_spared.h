/* Why the probe left a GPU alone, in plain words. */
#pragma once

#include "model/probe.h"
#include "model/probe_wire.h"

/* `nvml_error` may be NULL. */
const char *probe_spared_reason(struct arena *arena, enum probe_spared why,
                                const struct gpu_memory *memory, const char *nvml_error);
