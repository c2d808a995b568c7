/* Why a call was refused, and what is odd about an input: what the node shows after the run. */
#pragma once

#include "host/claim.h"
#include "model/process.h"

/* Fills in the call's refusals and its variable. */
void refusal_explain(struct arena *arena, struct claims *claims, const struct process *process,
                     struct failed_call *call);
/* Of a regular file. Anything else is plain. */
enum content refusal_content_of(const struct process *process, const struct opened_path *input);
