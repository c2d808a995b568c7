/* From the files that do not load to a group and a finding for each cause. */
#pragma once

#include "diagnose/scan/predict.h"

/* In the order in which they are chosen to stand for their cause. */
enum gravity {
    GRAVITY_PROGRAM_FAILS,
    GRAVITY_LIBRARY_FAILS,
    GRAVITY_WARNING,
    GRAVITY_FAILS_ALONE, /* a library, whose host may bring what it misses */
};

struct fault_of_file {
    const char *path, *key;
    const char *library; /* the finding's fact; may be NULL */
    enum gravity gravity;
    bool misses_library;
};
struct faults_of_files VEC(struct fault_of_file);

/* Gives the report its groups and their findings: errors first, then the most files first. */
void causes_group(struct arena *arena, struct predictor *predictor,
                  const struct faults_of_files *faults, struct report *report);
/* Replaces the finding of this group by one for which the disk was searched for a fix. */
void causes_search_fix(struct arena *arena, struct predictor *predictor, struct report *report,
                       size_t index);
