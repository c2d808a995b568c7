/* Turns the auditor's board of CUDA calls into evidence. */
#pragma once

#include "trace/log_reader.h"

/* Notes where a board lies. Its content is read only at a fork and at the end. */
void cuda_state_announce(struct log_reader *reader, const struct record *record);
/* Tells a forked child whether CUDA had been started before it was born. */
void cuda_state_inherit(struct log_reader *child, struct log_reader *parent);
void cuda_state_close(struct log_reader *reader);
