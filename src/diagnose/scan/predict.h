/* --no-run, for one file of a scan. */
#pragma once

#include "diagnose/session.h"
#include "ldso/file_cache.h"

/* What the predictions of one worker share. It must not be moved. */
struct predictor {
    const struct session *scan;
    struct file_cache files;
    struct process model; /* without a file */
};

void predictor_open(struct predictor *predictor, struct arena *arena, const struct session *scan);
void predictor_close(struct predictor *predictor);

/* The process that the file would be, before anything is loaded. */
struct process predictor_process(struct predictor *predictor, struct arena *arena,
                                 const char *path);

/* It borrows from the predictor. */
struct prediction {
    struct report report;
    const struct finding *finding; /* the verdict, or else the first warning; NULL for neither */
    bool needs_host;               /* for symbols, or for static TLS */
};

struct prediction predictor_predict(struct predictor *predictor, struct arena *arena,
                                    const char *path, bool search_fix);
