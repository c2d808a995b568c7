/* What any finding must add if its process ran in a container. */
#pragma once

#include "rules/writers.h"

/* Says whose its paths are, which of them the host has bound in or has failed to, and which of the
 * host's variables led there. It goes by the finding's facts. */
void container_describe_paths(struct context *it);
