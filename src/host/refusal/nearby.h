/* A file of the wanted name in another folder. */
#pragma once

#include "host/claim.h"
#include "model/process.h"

/* Adds the nearest to the call's refusals. */
void nearby_find(struct arena *arena, struct claims *claims, const struct process *process,
                 struct failed_call *call);
