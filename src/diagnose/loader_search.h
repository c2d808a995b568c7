/* The real loader's account of its search, for a program that it refused. */
#pragma once

#include "diagnose/session.h"

/* Fills in `process->audit`, if that can tell more. Call it in a worker. */
void loader_search_replay(struct session *session, struct process *process);
