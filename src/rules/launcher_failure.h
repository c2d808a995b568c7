/* Tells a launcher's own failure from that of a rank, whose output and status it relays. */
#pragma once

#include "model/evidence.h"
#include "rules/written_message.h"

/* The whole report with which a launcher or its helper ended. No lines if there is none, or
 * if it told of a rank's end. */
struct message launcher_report(struct arena *arena, const struct process *process);
/* The rank that called MPI_Abort, by the message that the launcher passed on; or -1. */
int launcher_aborting_rank(const struct process *process);
/* It is a launcher, and may have failed for a rank's sake. */
bool launcher_may_have_ranks(const struct evidence *evidence, const struct process *process);
