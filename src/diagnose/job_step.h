/* --job: starts one cudiag on each node of a running Slurm job, and merges what they see. */
#pragma once

#include "diagnose/session.h"

/* Marks the cudiag that is started on a node. */
#define JOB_STEP_VARIABLE "CUDIAG_JOB_STEP"

bool job_step_run(struct session *session, struct error *error);
