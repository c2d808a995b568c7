/* --no-run executes nothing that came with the program. Nothing in a search path tells a package's
 * folders from others, so its probe gets only what is known to be the node's. */
#pragma once

#include "gpu/probe.h"
#include "model/process.h"

/* Without the variables that could lead the loader or the driver to a file. */
struct strings node_driver_environment(struct arena *arena, const struct strings *variables);

/* Sets the request's driver, environment and folder. `installed` is the probe's own search in that
 * environment. Returns NULL, or why the probe must not run. */
const char *node_driver_request(struct arena *arena, const struct process *process,
                                const struct driver_search *installed,
                                struct probe_request *request);
