/* Containers and jobs without a GPU are kept from the device files on purpose, so the same state of
 * the files is a fault only for a process that should have had a GPU. */
#include "rules/cuda/node/absence.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/cuda_setting.h"

static const char variable[] = "CUDA_VISIBLE_DEVICES";

const char *cuda_visible_list(const struct cuda_failure *failure)
{
    return failure->process ? cuda_variable(failure->process, variable)
                            : strings_value(&failure->node->environment, variable);
}

bool cuda_list_is_granted(const struct cuda_failure *failure)
{
    const char *list = cuda_visible_list(failure);
    return failure->node->in_job && failure->node->job_has_gpus && cuda_names_gpu(list) &&
           (!failure->process ||
            text_equal(list,
                       strings_value(&failure->evidence->processes.at->environment, variable)));
}

static int count_gpu_files(const struct gpu_node *node, enum device_state state)
{
    int count = 0;
    vec_each (device, &node->devices)
        count += device->state == state && strpbrk(device->path, "0123456789");
    return count;
}

int cuda_usable_gpus(const struct gpu_node *node)
{
    return count_gpu_files(node, DEVICE_USABLE);
}

int cuda_usable_instances(const struct gpu_node *node)
{
    int count = 0;
    vec_each (instance, &node->mig_instances)
        count += instance->state == DEVICE_USABLE;
    return count;
}

/* Where a cgroup forbids some GPUs, the others are numbered anew, and the list may be at fault. */
static bool lost_jobs_gpu(const struct cuda_failure *failure, const char *list)
{
    const struct gpu_node *node = failure->node;
    int usable = cuda_usable_gpus(node);
    if (!cuda_list_is_granted(failure) || usable >= node->gpus ||
        count_gpu_files(node, DEVICE_FORBIDDEN))
        return false;
    long ordinal = strtol(list, NULL, 10);
    return text_starts(list, "GPU-") || (ordinal >= usable && ordinal < node->gpus);
}

enum absence cuda_absence(const struct cuda_failure *failure)
{
    const struct gpu_node *node = failure->node;
    const char *list = cuda_visible_list(failure);
    bool takes_any = !list || text_equal(list, "0") || text_starts(list, "0,");
    bool takes_instance = text_starts(list, "MIG-");
    if (!node->gpus || (list && !cuda_names_gpu(list)))
        return ABSENCE_UNEXPLAINED;
    if (cuda_blocking_device(node))
        return ABSENCE_DEVICE_FILE;
    if (failure->probe->status == PROBE_OK)
        return ABSENCE_UNEXPLAINED;
    if (node->mig_instances.count && !cuda_usable_instances(node) && (takes_any || takes_instance))
        return ABSENCE_MIG_FILE;
    if (lost_jobs_gpu(failure, list))
        return ABSENCE_LOST_GPU;
    return takes_any ? ABSENCE_IN_DRIVER : ABSENCE_UNEXPLAINED;
}

const struct device_file *cuda_barring_device(const struct cuda_failure *failure)
{
    return cuda_absence(failure) == ABSENCE_MIG_FILE ? failure->node->mig_instances.at
                                                     : cuda_blocking_device(failure->node);
}

/* A script may write CUDA_VISIBLE_DEVICES=0 in a job that has no GPU. A cgroup is not mistaken. */
static bool was_meant_to_open(const struct cuda_failure *failure, const struct device_file *device)
{
    const struct gpu_node *node = failure->node;
    const char *list = cuda_visible_list(failure);
    bool is_mere_number = text_equal(node->grant, variable) && list && !strchr(list, '-');
    return !node->in_job || (node->job_has_gpus && !(is_mere_number && device->by_cgroup));
}

bool cuda_absence_is_fault(const struct cuda_failure *failure)
{
    const struct gpu_node *node = failure->node;
    switch (node->container ? ABSENCE_UNEXPLAINED : cuda_absence(failure)) {
    case ABSENCE_DEVICE_FILE:
    case ABSENCE_MIG_FILE:
        return was_meant_to_open(failure, cuda_barring_device(failure));
    case ABSENCE_LOST_GPU:
    case ABSENCE_IN_DRIVER:
        return true;
    default:
        return false;
    }
}
