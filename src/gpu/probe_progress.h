/* How far the probe has got, on the progress line. */
#pragma once

#include "model/probe.h"

/* The step that each GPU is in. */
void probe_progress_show(const struct probe *probe);
