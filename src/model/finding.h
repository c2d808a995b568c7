/* Conclusions drawn from evidence, and the report that holds both. */
#pragma once

#include "model/evidence.h"
#include "model/group.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };
enum fix_trial { TRIAL_NOT_TRIED, TRIAL_FAILED, TRIAL_WORKED };
/* Who can fix it. */
enum actor { ACTOR_UNKNOWN, ACTOR_USER, ACTOR_DEVELOPER, ACTOR_ADMINISTRATOR };

/* One thing that a finding is about, for programs to read: library=libx.so.1. Names are unique. */
struct fact {
    const char *name, *value;
};
struct facts VEC(struct fact);

/* A fix in a form that a rerun can apply. */
struct remedy {
    struct strings variables; /* NAME=value sets one, and a bare NAME unsets it */
    const char *program;      /* if set, they are given to this one at its exec, past any script */
    const char *unsafe;       /* if set, why it must not be tried */
    struct VEC(struct soft_limit) limits;
};

static inline bool remedy_is_empty(const struct remedy *remedy)
{
    return !remedy->variables.count && !remedy->limits.count;
}

struct finding {
    const char *id;
    const char *key; /* equal for the same cause in another rank, run or folder; NULL in 1.0's */
    enum severity severity;
    enum actor actor;
    struct facts facts;
    int pid;
    const char *subject; /* the file at fault */
    const char *summary;
    struct strings evidence, fix;
    struct strings leads; /* suspects without a tie, the likeliest first */
    struct remedy remedy;
    enum fix_trial fix_verified;
    struct strings site_advice; /* from site.json; only ever printed */
};

/* Of the site.json that was read for a failing run. */
struct site {
    const char *file, *contact;
    struct strings problems; /* each starts with its place, unless that is the whole file */
};

struct report {
    struct evidence evidence;
    struct finding verdict;
    struct VEC(struct finding) findings; /* the verdict first */
    int findings_left_out;
    int verdict_process; /* an index into the processes, or -1 */
    struct groups
        groups; /* of a merged report, whose findings are those of its causes, in the same order */
    struct position_groups positions; /* of the ranks of a job that had not ended */
    struct differences differences;   /* of a comparison */
    struct good_run good_run;         /* of a comparison */
    struct unknowns unknowns;         /* of a report from a later release */
    struct site site;
};

/* The value of a fact, or NULL. */
const char *finding_fact(const struct finding *finding, const char *name);
/* The last program that ran in this process, or in the top one; or NULL. */
const struct process *evidence_process(const struct evidence *evidence, int pid);
const struct process *evidence_top(const struct evidence *evidence);
/* NULL if the verdict is about no process. */
const struct process *report_verdict_process(const struct report *report);
bool report_has_error(const struct report *report);
/* A rank that its launcher ended, because of another rank or of the job's limits. */
bool report_is_victim(const struct report *report);
