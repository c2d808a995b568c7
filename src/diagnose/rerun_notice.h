/* What cudiag says on standard error before it runs the user's command again. */
#pragma once

#include "diagnose/session.h"

/* For --try-fix: the whole command, with its change. */
void rerun_notice_print(const struct session *session, const struct remedy *remedy);
void rerun_notice_bisect(const struct session *session, int most_runs);
/* These two make one line for each trial, on a terminal only. */
void rerun_notice_trial(const struct session *session, const char *change);
void rerun_notice_result(const struct session *session, const struct experiment *experiment);
