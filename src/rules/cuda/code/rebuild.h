/* Advice on device code, which must hold for this GPU, this driver and the toolkit at hand. */
#pragma once

#include "rules/cuda/words.h"

/* Whether the program's toolkit no longer compiles for this GPU, so that no driver can help. */
bool cuda_toolkit_dropped_gpu(struct context *it);
/* The newest toolkit that suits both the GPU and the driver; 0 if neither sets a bound. */
int cuda_newest_toolkit(struct context *it);
/* "driver 550 (CUDA 12.4) or later" */
const char *cuda_driver_words(struct context *it, int version);
/* Fixes: build the device code for this GPU, in a form that this driver loads. */
void cuda_advise_target(struct context *it);
