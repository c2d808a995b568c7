/* The costly evidence, gathered for the one obstacle that the report will explain. */
#pragma once

#include "load/inquest.h"

/* `call` is the dlopen that met the obstacle or loaded its object, or AT_START. */
void deepen_obstacle(struct inquest *inquest, struct obstacle *obstacle, int call);
