/* What was asked of one diagnosis. src/cli fills it in from the command line. */
#pragma once

#include "model/evidence.h"

enum when { WHEN_AUTO, WHEN_ALWAYS, WHEN_NEVER };

struct session_options {
    enum mode mode;
    struct strings operands; /* the command, or the saved reports */

    /* How to observe: */
    int pid;
    const char *core_path;
    const char *job;       /* of Slurm */
    int64_t timeout_ns;    /* 0: none */
    int64_t kill_after_ns; /* from the SIGTERM of a timeout to its SIGKILL; 0: SIGKILL at once */
    bool wait, audit, no_follow, no_calls, stop_at_main, try_fix;
    bool bisect;
    const char *good_path; /* of --bisect; may be NULL */
    enum when cuda;
    bool full_probe;
    int expected_gpus; /* 0: any number */
    const char *node_report;
    const char *link_modes, *link_folder;

    /* What will be printed, which decides how much evidence is worth collecting: */
    bool quiet, verbose, constructors, tree, redact;
    bool json, timeline;
    const char *collect_folder;
};
