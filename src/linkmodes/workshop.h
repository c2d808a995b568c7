/* The temporary folder in which compilers run, which goes away however the call ends. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct workshop {
    struct arena *arena;
    const char *path;
    char *const *environment; /* for the compilers */
    bool shows_progress;
};

/* From here on, a signal that would end cudiag only interrupts the work. */
bool workshop_open(struct workshop *workshop, struct error *error);
/* Removes the folder. After an interruption, cudiag then dies of that signal. */
void workshop_close(struct workshop *workshop);

bool workshop_interrupted(void);
bool workshop_is_interruption(int signal);
/* For a signal that the tracer passed on to a program in cudiag's place. */
void workshop_interrupt(int signal);

/* Rewrites one line on the terminal. */
void workshop_progress(const struct workshop *workshop, const char *doing, const char *what,
                       size_t done, size_t total);
