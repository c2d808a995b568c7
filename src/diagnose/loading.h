/* The stages of a diagnosis that concern exec and the loader. */
#pragma once

#include "diagnose/session.h"

/* The command, with our folder, environment and limits. None of its files is read. */
struct process loading_as_invoked(struct session *session);
/* The program as it would start, with the libraries that the search would give it. */
struct process loading_unstarted(struct session *session);
/* --no-run: fills in the session's evidence from the files alone. */
bool loading_predict(struct session *session, struct error *error);
/* Called for every process of a run, so a healthy one must be cheap. */
void loading_examine(struct session *session, struct evidence *evidence, struct process *process);
/* The core of --no-run, for the evidence's one process. It reads files, so call it in a worker. */
void loading_predict_process(struct session *session, struct evidence *evidence, bool search_fix);
