/* Many runs in one report: the ranks of a job, or the tests of a suite. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* A side that lacks the thing altogether is NULL. */
struct difference {
    const char *what, *good, *bad;
};
struct differences VEC(struct difference);

/* The runs that ended alike. */
struct group {
    const char *id, *summary;
    int count;
    const char *ranks, *hosts;      /* "0-2,5", "node[01-04]" */
    struct strings programs;        /* the first few */
    bool victim;                    /* ended by the launcher */
    struct differences differences; /* from the healthy runs */
};
struct groups VEC(struct group);

/* What one run leaves for the merge. */
struct run_record {
    const char *id, *summary;
    const char *cause; /* equal for runs that failed for one reason */
    const char *host, *job, *program;
    int rank, size; /* -1 and 0 without a launcher */
    int64_t time_ns;
    bool healthy, victim;
    bool amends;        /* a second record of the same run, with the probe's result */
    const char *facts;  /* "what=value", separated by tabs */
    const char *report; /* JSON; empty for a healthy run */
};
