/* One run of --bisect after the first, and whether it got past the failure. */
#pragma once

#include "diagnose/rerun.h"

enum work { WORK_CPU = 1, WORK_OUTPUT = 2, WORK_GPU = 4 };

/* The failure that trials are compared with. */
struct baseline {
    struct failure failure;
    int64_t timeout_ns; /* if it is a hang; else 0 */
    unsigned work;      /* that a hang still did in the second half of its time */
    struct strings last_words;
};

struct trial {
    struct arena arena;
    struct report report;
    struct accesses accesses;
    struct trial_limits limits;
    struct failure failure;
    unsigned work;
    enum experiment_result result;
    const char *ending; /* in words, if it neither failed in time nor succeeded */
};

/* With `is_last` it must outlive the failure by a wider margin. The caller frees `trial->arena`. */
bool trial_run(const struct session *session, const struct baseline *baseline,
               const struct remedy *remedy, bool is_last, struct trial *trial, struct error *error);
/* If the failure came after the time at which a trial may have been ended as past it, allows for
 * that from now on, and returns true. */
bool trial_extend_baseline(struct baseline *baseline, const struct trial *trial);
/* For a run with no change: learns what varies by itself, and judges the run again. The first of
 * them shows what work a hang does. True if earlier results no longer hold. */
bool trial_calibrate(struct baseline *baseline, struct trial *trial, bool is_first);
/* It ran as later trials do, without the user's output, so they are compared with it. */
void trial_become_baseline(struct arena *arena, struct baseline *baseline,
                           const struct trial *trial);
