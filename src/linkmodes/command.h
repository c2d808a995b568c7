/* One run of a compiler in the build folder, and what it printed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "linkmodes/build_dir.h"

struct command {
    struct strings words;
    pid_t pid; /* 0 unless it is running */
    int log;
    int64_t deadline_ns;
    const char *output;  /* both streams, once it has ended */
    const char *failure; /* its first error; NULL if it succeeded */
};

void command_start(const struct build_dir *build_dir, struct command *command);
/* Whether it has ended. Kills it at its deadline, or if the work was interrupted. */
bool command_poll(const struct build_dir *build_dir, struct command *command);
void command_pause(void);
/* Runs `tool` with more words, to its end. Gives its output, or "" if it failed. */
const char *command_query(const struct build_dir *build_dir, const struct strings *tool,
                          const char *question);

/* A nameless file to catch a child's output; 0, which stands for none, on failure. */
int command_open_log(const struct build_dir *build_dir);
/* Closes it too. */
const char *command_read_log(struct arena *arena, int log);
