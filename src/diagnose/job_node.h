/* --job, as the cudiag that was started on one of the job's nodes. */
#pragma once

#include "diagnose/session.h"

/* Looks at the job's processes here, and prints the answer: a record for each rank. */
bool job_node_answer(struct session *session, struct error *error);
