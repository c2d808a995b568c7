/* Many runs in one report: the ranks of a job, the tests of a suite, or the files of a scan. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"
#include "model/gpu_rate.h"
#include "model/position.h"
#include "model/unknown.h"

/* A side that lacks the thing altogether is NULL. */
struct difference {
    const char *what, *good, *bad;
};
struct differences VEC(struct difference);

enum likeness { LIKENESS_NOT_KNOWN, LIKENESS_OTHER_CAUSE, LIKENESS_SAME_CAUSE };

/* Of a comparison in which the good run failed too: its verdict, and whether the keys are equal. */
struct good_run {
    const char *id, *summary, *key;
    enum likeness same_cause;
};

/* The runs that ended alike. */
struct group {
    const char *id, *summary;
    int count;
    const char *ranks, *hosts; /* "0-2,5", "node[01-04]" */
    struct strings programs;   /* the first few */
    bool victim;               /* ended by the launcher */
    int shown_rank;            /* whose verdict stands for the group; -1 if there is none */
    const char *shown_host;
    bool core_dumped;               /* in the run that is shown */
    struct differences differences; /* from the healthy runs, or else from most of the victims */
    /* Under --scan: */
    const char *key;
    struct strings paths; /* all; the first is the one that the finding is about */
};
struct groups VEC(struct group);

#define HEALTHY_CAUSE "ok"
#define VICTIM_CAUSE "victim"

enum record_kind {
    RECORD_END,
    RECORD_START,
    RECORD_AMENDMENT, /* the end again, with the probe's result */
};

/* What one run leaves for the merge. */
struct run_record {
    enum record_kind kind;
    const char *id, *summary;
    const char *cause; /* equal for runs that failed for one reason */
    bool keyed; /* the cause of a failure is its finding's key; release 1.0 had another form */
    const char *host, *job, *program;
    int rank, size; /* -1 and 0 without a launcher */
    int pid;        /* of cudiag, which ties an end to its start */
    int64_t time_ns;
    bool healthy, victim;
    /* Of what started the program. Its properties may repeat them. */
    struct strings other_arguments;
    const char *properties;   /* "what=value", separated by tabs */
    const char *report;       /* JSON; empty for a healthy run without warnings */
    struct strings warnings;  /* the keys of a healthy run's */
    struct position position; /* of a rank, at its end */
    struct gpu_rates gpu_rates;
};
