/* One run of --bisect after the first, and whether it got past the failure. */
#pragma once

#include "diagnose/rerun.h"

enum work { WORK_CPU = 1, WORK_OUTPUT = 2 };

/* The failure that trials are compared with. */
struct baseline {
    struct failure failure;
    bool is_hang;  /* it ran into --timeout */
    unsigned work; /* that a hang still did in the second half of its time */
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
    const char *ending; /* NULL unless we ended it */
};

/* With `is_last` it must outlive the failure by a wider margin. The caller frees `trial->arena`. */
bool trial_run(const struct session *session, const struct baseline *baseline,
               const struct remedy *remedy, bool is_last, struct trial *trial, struct error *error);
/* Whether the failure came after the time at which a trial may have been ended as past it. */
bool trial_failed_late(const struct baseline *baseline, const struct trial *trial);
/* The lines of all the run's processes, in `arena`. */
struct strings trial_last_words(struct arena *arena, const struct evidence *evidence);
