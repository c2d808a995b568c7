/* The model of execve: permissions, #! lines and the ELF interpreter. */
#pragma once

#include "load/load_replay.h"

struct execution {
    const char *program;      /* the last file that was reached */
    const char *script;       /* the first with a #! line, or NULL */
    struct obstacle obstacle; /* of kind OBSTACLE_NONE if nothing is in the way */
};

/* Also follows `env` to the program that it would run. */
struct execution exec_follow(struct load_replay *replay, const char *path);
/* The file that execvp would run, or else one that it would be refused; NULL if there is none. */
const char *exec_search(struct load_replay *replay, const char *name, const char *directory);
bool exec_is_shell(const char *path);
/* The script that the process was interpreting, named by #! or as a shell's argument, or NULL. */
const char *exec_script_of(struct arena *arena, const struct process *process);
