/* Another copy of a script's interpreter, or of a program's loader. */
#pragma once

#include "load/load_replay.h"

void missing_interpreter_explain(struct load_replay *replay, struct obstacle *obstacle);
