/* Helper programs that cudiag starts for itself, and never waits for past a deadline. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/error.h"

enum { SPAWN_DESCRIPTORS = 4 };

struct spawn {
    char *const *argv;        /* argv[0] is looked up on our PATH */
    char *const *environment; /* NULL: ours */
    const char *directory;    /* NULL: ours */
    /* What the child gets as 0 to 3. Zero stands for /dev/null. */
    int descriptors[SPAWN_DESCRIPTORS];
};

/* The child leads a process group of its own, and dies with the thread that started it. */
bool spawn_start(const struct spawn *spawn, pid_t *pid, struct error *error);
/* False if the child is still running at `deadline_ns`, on clock_now_ns. */
bool spawn_wait(pid_t pid, int64_t deadline_ns, int *status);
/* Kills the child's group. A child stuck in a driver is left behind. */
void spawn_kill(pid_t pid);

/* A child whose standard output and error are kept. */
struct capture {
    pid_t pid;
    int streams[2];
    /* These need spawn_capture_end. */
    const char *text, *errors;
    int status;   /* as from waitpid; not 0 if it was late */
    bool is_late; /* it was ended at the deadline */
};

bool spawn_capture_begin(struct spawn spawn, struct capture *capture, struct error *error);
/* One that is late gets SIGTERM and a moment, to end what it has started elsewhere. */
void spawn_capture_end(struct arena *arena, struct capture *capture, int64_t deadline_ns);
