/* What a loop in a Python script counts with. */
#pragma once

#include "target/target.h"

/* A digest of that, for the thread with these registers; 0 if it runs no Python. */
uint64_t python_digest_counters(struct target *target, const struct registers *registers);
