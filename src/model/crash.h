/* What was read from a crashed process beyond its backtrace. */
#pragma once

struct crash {
    const char *instruction; /* the bytes at the fault, in hex */
};
