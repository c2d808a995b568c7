/* The calls that the kernel does not restart with what is left of their timeout. */
#pragma once

#include "trace/restart/kernel_call.h"

enum timeout {
    TIMEOUT_NONE,      /* or one that ends at a fixed time */
    TIMEOUT_SHORTENED, /* to end at the deadline */
    TIMEOUT_UNKNOWN,   /* it may have one that its arguments do not show, as a socket does */
};

bool timeout_is_argument(const struct kernel_call *call);
/* A deadline of 0 is first set to the whole timeout from now: nothing tells when the call began. */
enum timeout timeout_shorten(struct kernel_call *call, int64_t *deadline_ns);
