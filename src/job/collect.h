/* --collect: every run on a node appends a record to that node's file. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

#define COLLECT_SUFFIX ".cudiag"

/* Makes the folder, and checks that it can be written. */
bool collect_prepare(const char *folder, int stall_s, struct error *error);
/* Of a rank that is about to start. It stands for the rank if no other record follows. */
struct run_record collect_start_record(struct arena *arena, const struct report *report);
/* Of a judged report. */
struct run_record collect_record(struct arena *arena, const struct report *report);
bool collect_append(const char *folder, const struct run_record *record, struct error *error);
/* Waits so long, and tells whether a record was added to this node's file meanwhile. */
bool collect_grows_within(const char *folder, int seconds);
