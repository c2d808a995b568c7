/* --try-fix: runs the program again with the verdict's remedy, and says whether that worked. */
#pragma once

#include "diagnose/session.h"

/* Called once the report has been judged. */
void try_fix(struct session *session);
