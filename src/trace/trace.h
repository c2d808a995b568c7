/* Runs a program under watch, and gathers what happened as evidence. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

struct trace_request {
    int pid;   /* to attach to, in place of running `path` */
    bool wait; /* for that process to end */
    const char *path;
    char *const *argv, *const *environment;
    const char *preload_module;
    const char *audit_module; /* NULL unless rtld-audit is wanted */
    bool follow, stop_at_main;
    int64_t timeout_ns; /* 0: none */

    /* For runs of cudiag's own making: */
    const char *directory;       /* NULL: ours */
    int streams[3];              /* in place of our standard descriptors; 0 keeps ours */
    const struct remedy *remedy; /* its limit is applied; may be NULL */

    /* Closes our copies of what the program inherited, so that its pipes end when it closes them.
     * Standard input and output become /dev/null. */
    bool hand_over_descriptors;
    /* Leaves SIGTERM blocked afterwards, so that a launcher that is ending the job lets
     * us report. */
    bool stay_shielded;
    /* Called about twice a second while a start-up takes long. May be NULL. */
    void (*progress)(const struct constructor *running, void *context);
    void *progress_context;
};

/* Fills in the processes, the outcome and what went unseen. Signals sent to cudiag meanwhile are
 * passed on to the program. False means that cudiag itself failed. */
bool trace_run(struct arena *arena, const struct trace_request *request, struct evidence *evidence,
               struct error *error);

/* Gives the constructors their names, which is too slow to do for a run that nobody reads. */
void trace_name_constructors(struct arena *arena, struct processes *processes);

/* Has the real loader repeat its search for this process under rtld-audit, and fills in
 * `process->audit`. The loader only lists: no code of the program or its libraries runs. */
bool trace_replay(struct arena *arena, const char *audit_module, struct process *process);
