/* Questions about the driver and the node that both the classification and the rules ask. */
#include "rules/cuda/failure.h"

#include "base/text.h"

bool cuda_settle(struct cuda_failure *failure, enum cuda_cause cause, bool doubtful)
{
    failure->cause = cause;
    failure->doubtful = doubtful;
    return cause != CAUSE_NONE;
}

bool cuda_is_misfit(enum cuda_cause cause)
{
    return cause == CAUSE_NO_IMAGE || cause == CAUSE_NEW_PTX || cause == CAUSE_NEW_IMAGE;
}

const struct cuda_call *cuda_blamed_call(const struct cuda_failure *failure)
{
    return failure->breaker ? failure->breaker : &failure->call;
}

bool cuda_lacks_driver(const struct cuda_failure *failure)
{
    return failure->search->done ? !failure->search->chosen.file.path
                                 : failure->probe->fault.cause == PROBE_NO_DRIVER;
}

int64_t cuda_address_limit(const struct cuda_failure *failure)
{
    if (failure->use->setups.count)
        return failure->use->address_limit;
    return failure->process ? failure->process->limits.address_space : failure->node->address_limit;
}

bool cuda_driver_is_too_old(const struct cuda_failure *failure)
{
    int driver = failure->setting.driver_version;
    return driver > 0 && driver < cuda_oldest_driver_for(failure->use->runtime_version);
}

const struct device_file *cuda_blocking_device(const struct gpu_node *node)
{
    const struct device_file *gpu = NULL;
    vec_each (device, &node->devices) {
        bool shared = text_ends(device->path, "ctl") || text_ends(device->path, "-uvm");
        if (shared && device->state != DEVICE_USABLE)
            return device;
        if (!shared && device->state == DEVICE_USABLE)
            return NULL;
        gpu = shared || gpu ? gpu : device;
    }
    return gpu;
}

const char *cuda_driver_path(const struct cuda_failure *failure)
{
    const char *chosen = failure->search->chosen.file.path;
    if (failure->use->libcuda)
        return failure->use->libcuda;
    return chosen ? chosen : failure->probe->libcuda;
}
