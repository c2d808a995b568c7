/* Turns the auditor's record of CUDA calls into evidence. It is read at a fork and at the end. */
#pragma once

#include "trace/log/log_reader.h"

/* Tells a forked child whether CUDA had been started before it was born. */
void cuda_state_inherit(struct log_reader *child, struct log_reader *parent);
/* Comes before log_reader_close. */
void cuda_state_close(struct log_reader *reader);
/* The address of its struct cuda_allocations, or 0. */
uint64_t cuda_state_allocations(const struct log_reader *reader);
/* Its launches, allocations and module loads. */
uint64_t cuda_state_gpu_work(const struct log_reader *reader);
/* The copy at that offset of the log, or NULL. */
const struct cuda_state_stack *cuda_state_stack(const struct log_reader *reader, uint32_t offset);
/* Of a list of NAME=value, each with its NUL. */
struct strings cuda_state_variables(struct arena *arena, const char *list, size_t size);
