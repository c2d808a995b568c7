/* The name of a single constructor. */
#pragma once

#include "model/process.h"

/* Returns its argument, which may be NULL. */
struct constructor *names_give(struct arena *arena, struct constructor *constructor);
