/* The loop that serves the traced processes, and the state that the stages of a run share. */
#pragma once

#include <semaphore.h>

#include "trace/launch.h"
#include "trace/progress.h"
#include "trace/relay.h"
#include "trace/terminate.h"

enum {
    LAST_WORK_S = 10, /* for all workers, once the run is over */
    LAST_STOPS_MS = 1000,
};

struct supervisor {
    struct tracer tracer;
    struct relay relay;
    struct inheritance inheritance;
    struct progress progress;
    struct termination termination;
    sem_t under_way;            /* posted when the program has started, or has failed to */
    struct numbers descriptors; /* that the main thread hands over then */
    int exec_errors;
    long oom_kills; /* before the run */
    bool has_oom_kills, has_offered, top_ended;
    bool told_to_leave; /* under --pid */
};

/* Serves the job until `is_over` says so. False if the deadline, if not 0, came first. */
bool supervisor_watch(struct supervisor *supervisor, bool (*is_over)(struct supervisor *supervisor),
                      int64_t deadline_ns);
bool supervisor_run_is_over(struct supervisor *supervisor);
bool supervisor_holds_nothing(struct supervisor *supervisor);

/* Lets the main thread hand the descriptors over. Only the first call counts. */
void supervisor_offer_descriptors(struct supervisor *supervisor);
/* For a signal to cudiag itself. */
void supervisor_note_signal(struct tracer *tracer, const siginfo_t *info);
/* On this node, since its boot. */
long supervisor_count_oom_kills(void);
