/* A trial that gets past the failure comes to scripts that the first run never started. */
#pragma once

#include "trace/tracer.h"

/* At a process's exec stop: adds its needs to the request's accesses. False if the run is a trial
 * that has changed a variable which the script expands; the run has then been killed. */
bool trial_admit_script(struct tracer *tracer, const struct script_needs *needs);
/* Holds a shell or make that has just opened a file, and does the same for that file. */
void trial_read_opened_file(struct tracer *tracer, const struct thread *thread, int fd);
