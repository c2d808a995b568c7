/* The command line. Its tables also give --help and the manual. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "diagnose/options.h"

enum action {
    ACTION_RUN,
    ACTION_NO_RUN,
    ACTION_SCAN,
    ACTION_ATTACH,
    ACTION_JOB,
    ACTION_CORE,
    ACTION_PROBE,
    ACTION_LINK_MODES,
    ACTION_REPORT,
    ACTION_COMPARE,
    ACTION_EXPLAIN,
    ACTION_HELP,
    ACTION_VERSION,
};

struct options {
    enum action action;
    struct session_options session;
    const char *json_path, *text_path, *timeline_path;
    const char *explain_id;
    enum when color;
};

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_WHEN,
    OPTION_SECONDS,
    OPTION_SECONDS_OR_ZERO,
    OPTION_PID,
    OPTION_JOB,
    OPTION_COUNT,
    OPTION_WORD, /* a flag whose value can only be the argument itself */
    OPTION_NOTHING
};

struct option_entry {
    const char *name;
    char letter;
    const char *argument; /* NULL if it takes none; in brackets if it is optional */
    enum option_kind kind;
    size_t offset;     /* of what it sets, in struct options */
    enum action mode;  /* that it selects; ACTION_RUN if it is no mode */
    unsigned valid;    /* a bit for each action that it goes with */
    const char *needs; /* the name of an option without which it means nothing */
    const char *help;
};

struct exit_status_entry {
    const char *status, *meaning;
};

/* Both end with a zeroed entry. */
extern const struct option_entry option_table[];
extern const struct exit_status_entry exit_status_table[];

bool options_parse(struct arena *arena, int argc, char **argv, struct options *options,
                   struct error *error);
/* "-o, --output=FILE" */
const char *option_synopsis(struct arena *arena, const struct option_entry *entry);
