/* Turns the auditor's record of NCCL calls into evidence. */
#pragma once

#include "trace/log/log_reader.h"

/* Comes before log_reader_close. */
void nccl_state_close(struct log_reader *reader);
