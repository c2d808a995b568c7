/* The fixes that several rules about CUDA share. */
#pragma once

#include "rules/cuda/words.h"

/* A real driver that the loader did not take; NULL if there is none. */
const struct driver_file *cuda_better_driver(struct context *it);
/* Evidence and fixes that lead the loader away from its choice, or to the better driver.
 * False if no change of environment can. */
bool cuda_advise_driver_choice(struct context *it);
/* All that is left to say if the driver is an image's own, and the host's was not bound in. */
bool cuda_advise_hosts_driver(struct context *it);
/* Fixes for a container or a job that was given no GPU. False if it is in neither. */
bool cuda_advise_surroundings(struct context *it);
/* Evidence and a fix for a driver that finds no GPU, though every file is in order. */
void cuda_advise_silent_driver(struct context *it);
/* A fix that unsets a variable, and the remedy if the user's shell is what set it. */
void cuda_advise_unset(struct context *it, const char *name);
