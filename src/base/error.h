/* Failures of cudiag itself. A fault in the inspected program is evidence instead. */
#pragma once

#include <stdbool.h>

enum { EXIT_OWN_FAILURE = 125, EXIT_NOT_FOUND = 127 };

struct error {
    char text[1024];
};

/* Returns false, for `return error_set(...)`. `error` may be NULL. The format may use %m. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
