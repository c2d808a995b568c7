/* Questions about the probe's result. */
#include "model/probe.h"

int probe_count(const struct probe *probe, enum probe_status status)
{
    int count = 0;
    vec_each (device, &probe->devices)
        count += device->status == status;
    return count;
}
