/* The temporary folder in which compilers run, which goes away however the call ends. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct build_dir {
    struct arena *arena;
    const char *path;
    char *const *environment; /* for the compilers */
    bool shows_progress;
};

/* From here on, a signal that would end cudiag only interrupts the work. */
bool build_dir_open(struct build_dir *build_dir, struct error *error);
/* Removes the folder. After an interruption, cudiag then dies of that signal. */
void build_dir_close(struct build_dir *build_dir);

bool build_dir_interrupted(void);
bool build_dir_is_interruption(int signal);
/* For a signal that the tracer passed on to a program in cudiag's place. */
void build_dir_interrupt(int signal);

/* Rewrites one line on the terminal. */
void build_dir_progress(const struct build_dir *build_dir, const char *doing, const char *what,
                        size_t done, size_t total);
