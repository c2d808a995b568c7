/* What the constructors and destructors that have returned did through contested slots. */
#pragma once

#include "crash/emulate/flow.h"

/* The contested slot through which a constructor got what it stored in a global, or 0. */
uint64_t rerun_slot_stored(const struct flow *flow, uint64_t global);
/* The one through which the destructors of two objects free one block, or 0. */
uint64_t rerun_slot_freed_twice(const struct flow *flow);
