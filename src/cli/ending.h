/* Ending cudiag by the signal that ended the program. */
#pragma once

#include "model/process.h"

/* Returns only if the signal cannot end this process, as for pid 1. */
void ending_by_signal(const struct outcome *outcome);
