/* Shares a scan among the ranks of a node that fail alike. */
#pragma once

#include "load/fix/scan.h"

/* Before the first folder is read: goes on from another rank's scan, if there was one. */
void scan_claim_take(struct scan *scan);
/* Every scan must end with this, since other ranks may be waiting for it. */
void scan_claim_settle(struct scan *scan);
