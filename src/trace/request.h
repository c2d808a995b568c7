/* What to run or attach to, and how to watch it. */
#pragma once

#include "base/error.h"
#include "host/script/needs.h"
#include "model/finding.h"

/* Called on the supervisor's thread, so it must not wait. */
struct load_callback {
    void (*call)(void *context, const struct process *process);
    void *context;
};

/* A container's files go with its first process, so that one is held while they are read. */
struct container_callback {
    /* Whether this process is worth that. It must not wait. */
    bool (*is_wanted)(void *context, const struct process *process);
    /* In a worker. The evidence is that of a run of the first process, and has the processes above
     * it, which skip their files. What it adds to the others in `arena` is kept. */
    void (*examine)(void *context, struct arena *arena, struct evidence *evidence);
    void *context;
};

/* What the processes of a run did that bears on which of its settings may be changed. */
struct accesses {
    struct names variables_read, paths_written;
    struct script_needs scripts;
    bool misses_writes; /* there were too many, or a program could not be watched */
};

/* A run that is only an experiment. It has a session of its own, ends when cudiag is told to, and
 * leaves no process behind. Times count from its start. */
struct trial_limits {
    /* It is ended like one that timed out, if it has lasted until `least_ns`, and has used
     * `enough_cpu_ns` since `work_from_ns`. */
    int64_t work_from_ns, least_ns, enough_cpu_ns;
    /* It is killed before a script starts that may expand one of these. */
    struct strings changed_variables;
    struct strings changed_paths; /* those of them whose value was a path */
    struct numbers outputs;       /* descriptors that become copies of its standard output */

    /* The results: */
    int64_t cpu_ns; /* since `work_from_ns` */
    bool used_gpu;  /* launches or allocations have succeeded since then */
    bool met_script;
};

struct trace_request {
    int pid;   /* to attach to, in place of running `path` */
    bool wait; /* for that process to end; otherwise its descendants are looked at too */
    struct numbers other_pids; /* to look at along with it */
    const char *path;
    char *const *argv, *const *environment;
    const char *preload_module;
    const char *audit_module; /* NULL unless rtld-audit is wanted */
    const char *starter;      /* NULL unless we are under compute-sanitizer or ncu */
    bool follow, stop_at_main, no_calls;
    bool build_ids;        /* the auditor logs each object's */
    int64_t timeout_ns;    /* 0: none */
    int64_t kill_after_ns; /* from SIGTERM to SIGKILL; 0: no SIGTERM */

    /* For runs of cudiag's own making: */
    const char *directory;       /* NULL: ours */
    int streams[3];              /* in place of our standard descriptors; 0 keeps ours */
    const struct remedy *remedy; /* its limits are applied; may be NULL */
    struct accesses *accesses;   /* to add to; may be NULL */
    struct trial_limits *trial;  /* may be NULL; it needs `accesses` and `timeout_ns` */

    /* Closes our copies of what the program inherited, so that its pipes end when it closes them.
     * Standard input and output become /dev/null. */
    bool hand_over_descriptors;
    /* Leaves SIGTERM blocked afterwards, so that a launcher that is ending the job lets
     * us report. */
    bool stay_shielded;
    /* The top process exits in place of asking its launcher to abort: see preload/mpi.c. */
    bool hold_abort;
    /* Called in a worker, which has standard error, for each constructor that makes a start-up take
     * long. May be NULL. */
    void (*progress)(const struct constructor *running);
    /* Called at most once: when the first program's objects are loaded, or it is clear that no
     * auditor will list them. May be zero. */
    struct load_callback on_loaded;
    struct container_callback on_container_end; /* may be zero */
};
