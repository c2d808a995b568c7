/* Why the driver finds no GPU, as far as the node's files tell. */
#pragma once

#include "rules/cuda/failure.h"

enum absence {
    ABSENCE_UNEXPLAINED, /* by the node: it has no GPU, or CUDA_VISIBLE_DEVICES hides them */
    ABSENCE_DEVICE_FILE, /* one that every GPU needs cannot be opened */
    ABSENCE_LOST_GPU,    /* the job's GPU has no device file, though others have */
    ABSENCE_MIG_FILE,    /* there are MIG instances, and none may be opened */
    ABSENCE_IN_DRIVER,   /* every file is in order */
};

enum absence cuda_absence(const struct cuda_failure *failure);
/* Whether that is a fault of the node, and not what a job or a container was meant to get. */
bool cuda_absence_is_fault(const struct cuda_failure *failure);
/* The file that keeps every GPU or every MIG instance out of reach, or NULL. */
const struct device_file *cuda_barring_device(const struct cuda_failure *failure);
/* CUDA_VISIBLE_DEVICES as the driver met it, or NULL. */
const char *cuda_visible_list(const struct cuda_failure *failure);
/* Whether the scheduler has given the job a GPU, and that list may be its own. */
bool cuda_list_is_granted(const struct cuda_failure *failure);
int cuda_usable_gpus(const struct gpu_node *node);
int cuda_usable_instances(const struct gpu_node *node);
