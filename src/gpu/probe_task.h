/* Runs cudiag-probe, once or several times at once, and reads what it reports. */
#pragma once

#include "gpu/probe_reader.h"
#include "gpu/probe_request.h"

struct probe_task {
    enum probe_task_kind kind;
    struct numbers ordinals;
    /* Once it has run, its `device` is the GPU that brought the child down, if one did. */
    struct probe_reader reader;
    bool hung;
};

enum { PROBE_HANG_LIMIT = 2 }; /* after which the other GPUs would only add to the wait */

/* With a copy of `reader`. */
struct probe_task probe_task(const struct probe_reader *reader, enum probe_task_kind kind,
                             int ordinal);
/* Returns when all have ended or been killed. */
void probe_tasks_run(const struct probe_request *request, struct probe_task *tasks, size_t count);
/* Whether NVML brought the child down, which is no fault of the GPU. */
bool probe_task_ended_in_nvml(const struct probe_task *task);
