/* The loader's own error messages, taken apart. */
#pragma once

#include "model/loading.h"

struct loader_error {
    enum obstacle_kind kind; /* OBSTACLE_NONE if the words are not known */
    const char *message;
    const char *object;  /* that the message is about */
    const char *name;    /* of the library, version or symbol */
    const char *version; /* of the symbol */
    const char *needer;  /* of the version */
};

/* `message` is a fatal error or dlerror's text, and may be NULL. */
struct loader_error loader_error_parse(struct arena *arena, const char *message);
