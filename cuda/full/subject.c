/* A job can start on a GPU at any time, so the probe keeps looking. */
#include "subject.h"

#include "../holders.h"
#include "../wire.h"

void subject_send(const struct subject *gpu, enum probe_reading reading, double value)
{
    send_record(PROBE_RECORD_READING, gpu->device.ordinal, "",
                &(struct probe_record){.reading = {.which = reading, .value = value}});
}

void subject_send_loss(const struct subject *gpu)
{
    if (nvml_take_loss())
        subject_send(gpu, READING_IS_LOST, true);
}

void subject_note_own_memory(struct subject *gpu)
{
    struct holders holders;
    holders_read(&gpu->nvml, &holders);
    gpu->most_used = holders.has_memory ? holders.used + holders_idle_bytes(&holders) : 0;
}

/* The probe's own pid may be another in NVML's namespace, so processes are counted. One that a
 * container hides shows only by its memory. */
bool subject_is_alone(struct subject *gpu)
{
    struct holders holders;
    if (gpu->is_shared)
        return false;
    holders_read(&gpu->nvml, &holders);
    subject_send_loss(gpu);
    gpu->is_shared = holders.count > 1 || (gpu->most_used && holders.used > gpu->most_used);
    if (gpu->is_shared)
        send_number(PROBE_RECORD_SPARED, gpu->device.ordinal, PROBE_SPARED_JOINED);
    return !gpu->is_shared;
}
