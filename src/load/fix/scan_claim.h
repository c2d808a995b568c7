/* Shares a scan among the ranks of a node that fail alike. */
#pragma once

#include "load/fix/scan.h"

/* Before the first folder is read: goes on from another rank's scan, if there was one. `purpose` is
 * what decides, besides the name that is wanted, which files matter; it may be NULL. */
void scan_claim_take(struct scan *scan, const char *purpose);
/* Must follow, since other ranks may be waiting. */
void scan_claim_settle(struct scan *scan);
