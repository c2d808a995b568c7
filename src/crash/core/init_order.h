/* Which objects of a core's process the loader had come to initialise. */
#pragma once

#include "target/target.h"

/* Sets `init_order` and `opened_later`, as the auditor would have. It needs the stage and the
 * culprit. */
void core_init_order_read(struct target *target);
