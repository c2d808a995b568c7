/* The simple commands of a script, and what the text around each does with its status. */
#pragma once

#include "base/map.h"
#include "model/step.h"

struct script_function {
    int line;
    bool exits;
    bool tested, silenced; /* by any of its callers */
};

struct script_command {
    struct script_step step;
    int last_line;
    const char *whole_text;           /* with the variables that it sets */
    struct strings words;             /* patterns, as in token.h; none if it only sets variables */
    struct script_function *function; /* that it is in, or NULL */
    bool use_is_settled;
};

struct script {
    struct arena *arena;
    struct VEC(struct script_command)
        commands; /* a sourced file's follow the command that reads it */
    struct map functions;
    struct strings texts; /* of the script and of the files that it sources */
    bool is_csh;
    bool counts_from_function; /* its shell numbers a function's lines from its first */
    bool stops_on_error;       /* set -e */
    bool is_incomplete;        /* it runs commands that were not read */
};

/* The index of the word that names the command, past exec, command, time and their like. */
size_t command_name_index(const struct script_command *command);
/* That word's pattern, or NULL. */
const char *command_name(const struct script_command *command);
/* The step, in `arena`. */
struct script_step command_step(struct arena *arena, const struct script_command *command);

/* These are about the commands from `first` up to `end`. */
bool commands_can_exit(const struct script *script, size_t first, size_t end);
/* Those whose use is settled keep it. */
void commands_set_use(struct script *script, size_t first, size_t end, enum status_use use);
void commands_silence(struct script *script, size_t first);
/* Once all have been read: applies set -e, and what a function's callers do, to its commands. */
void commands_finish(struct script *script);
