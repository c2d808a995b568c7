/* The CUDA stages of a diagnosis. */
#pragma once

#include "diagnose/session.h"

/* Reads no file. If false, cuda_examine finds nothing in a process that ended well. */
bool cuda_may_be_used(const struct process *process);

/* Fills in each process's use of CUDA. It is called for every run, so a healthy one must
 * be cheap. */
void cuda_examine(struct session *session, struct evidence *evidence);
/* Runs the probe if the options and the evidence call for it, and else says why not. */
void cuda_probe(struct session *session, struct evidence *evidence);
