/* A capture of a stream into a graph that some call broke. */
#pragma once

#include "model/cuda.h"

/* The call that broke the capture, if this failure is that call or follows from it; or NULL. */
const struct cuda_call *capture_breaker(const struct cuda_use *cuda, const struct cuda_call *call);
