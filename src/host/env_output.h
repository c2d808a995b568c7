/* An environment that was saved as text: by env, env -0, printenv or export -p. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct env_output {
    struct strings settings; /* NAME=value */
    bool is_quoted;          /* for a shell, as by export -p */
};

/* `text` has a NUL after its `size` bytes. `own` is an environment that is likely to be similar. */
bool env_output_read(struct arena *arena, const char *text, size_t size, const struct strings *own,
                     struct env_output *output, struct error *error);
