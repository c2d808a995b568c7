/* What the program inherits to read from: standard input, and any other open descriptor. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/vec.h"

struct input {
    int fd;
    off_t start; /* of a regular file; else -1 */
    int watch;   /* of anything else; -1 if its use cannot be seen */
};

struct inputs {
    struct VEC(struct input) all;
    struct numbers outputs; /* the inherited descriptors above 2 that lead to the user */
    int events;             /* inotify's descriptor, or 0 */
};

/* Before the first run. With `watches`, inputs_consumed can be asked later. */
void inputs_note(struct arena *arena, struct inputs *inputs, bool watches);
/* Puts each regular file back to where it stood. */
void inputs_rewind(const struct inputs *inputs);
/* In words, one that a run has read and that cannot be read again; or NULL. */
const char *inputs_consumed(struct arena *arena, const struct inputs *inputs);

/* What a trial reads in place of a standard input that is no file, so that it takes nothing from
 * the user: the bytes that wait there now, and then its end or silence. */
struct input_copy {
    int ends[2]; /* of a pipe; -1 if closed, or not needed */
};
struct input_copy inputs_copy_standard(const struct inputs *inputs);
void input_copy_close(struct input_copy *copy);
