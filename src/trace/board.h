/* Turns the auditor's board of CUDA calls into evidence. */
#pragma once

#include "trace/journal.h"

/* Notes where a board lies. Its content is read only at a fork and at the end. */
void board_announce(struct journal *journal, const struct record *record);
/* Tells a forked child whether CUDA had been started before it was born. */
void board_inherit(struct journal *child, struct journal *parent);
void board_close(struct journal *journal);
