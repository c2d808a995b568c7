/* The model of execve: permissions, #! lines and the ELF interpreter. */
#pragma once

#include "ldso/file_cache.h"

/* Everything outside the files that the outcome depends on. */
struct exec_inputs {
    struct file_cache *files;
    const char *directory;
    const char *path_variable; /* PATH; NULL if unset */
};

struct execution {
    const char *program;      /* the last file that was reached */
    const char *script;       /* the first with a #! line, or NULL */
    struct obstacle obstacle; /* of kind OBSTACLE_NONE if nothing is in the way */
};

/* Also follows `env` to the program that it would run. */
struct execution exec_follow(const struct exec_inputs *inputs, const char *path);
/* The file that execvp would run, or else one that it would be refused; NULL if there is none. */
const char *exec_search(const struct exec_inputs *inputs, const char *name);
