/* Questions about the probe's result. */
#include "model/probe.h"

#include "model/cuda_release.h"

int probe_capability(const struct probe_device *device)
{
    return cuda_version_parse(device->compute_capability, 10, 1);
}

int probe_count(const struct probe *probe, enum probe_status status)
{
    int count = 0;
    vec_each (device, &probe->devices)
        count += device->status == status;
    return count;
}
