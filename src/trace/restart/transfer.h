/* The calls that return a count when a signal cuts them short, and what is then left of each. */
#pragma once

#include "trace/restart/kernel_call.h"

enum remainder {
    REMAINDER_NONE,       /* it could have returned this count alone */
    REMAINDER_REST,       /* a call whose count adds to it */
    REMAINDER_WHOLE,      /* the same call again, since it has consumed nothing */
    REMAINDER_IMPOSSIBLE, /* it was cut short, and to go on could lose data */
};

/* By its name, arguments and result alone. */
bool transfer_may_be_short(const struct kernel_call *call);
/* Given a call with the count so far as its result, makes it into the call for what is left. */
enum remainder transfer_take_remainder(struct kernel_call *call);
/* Hands on what `rest` returned beside its count. False if that ends the transfer. */
bool transfer_merge(const struct kernel_call *call, const struct kernel_call *rest);
/* The argument that would name a transfer's socket. NULL for another call. */
uint64_t *transfer_descriptor(struct kernel_call *call);
/* The inode of that socket, or 0. */
uint64_t transfer_socket(struct kernel_call *call);
/* Whether, having met this error after some bytes, it leaves it for the socket's next call. */
bool transfer_leaves_error(struct kernel_call *call, int error);
