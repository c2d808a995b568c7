/* A command may write files or submit jobs, so --try-fix says what it is about to run again. */
#pragma once

#include "diagnose/session.h"

/* On standard error, whatever the options. */
void rerun_notice_print(const struct session *session, const struct remedy *remedy);
