/* An idle link drops to a lower generation, so it is read while copies run, and given time. */
#include "host_copies.h"

#include <sys/param.h>

#include "../wire.h"

#define PATIENCE_NS INT64_C(1000000000)

enum { LEAST_ROUNDS = 5 };

struct link {
    unsigned generation, width;
};

struct copies {
    struct buffer buffer;
    void *host;
    double to_host, to_device, wrong_words;
    struct link best, most;
};

static void read_most(const struct nvml_gpu *gpu, struct link *most)
{
    if (!gpu->board ||
        !NVML_CALL(gpu->nvml, DeviceGetMaxPcieLinkGeneration, gpu->board, &most->generation) ||
        !NVML_CALL(gpu->nvml, DeviceGetMaxPcieLinkWidth, gpu->board, &most->width))
        *most = (struct link){0};
}

static void read_current(const struct nvml_gpu *gpu, struct link *best)
{
    struct link now = {0};
    if (gpu->board &&
        NVML_CALL(gpu->nvml, DeviceGetCurrPcieLinkGeneration, gpu->board, &now.generation) &&
        NVML_CALL(gpu->nvml, DeviceGetCurrPcieLinkWidth, gpu->board, &now.width))
        *best = (struct link){MAX(best->generation, now.generation), MAX(best->width, now.width)};
}

/* The words go to the host and back, over a cleared buffer. */
static bool round_trip(struct subject *gpu, struct copies *copies, uint64_t round)
{
    struct pattern *pattern = &gpu->pattern;
    struct buffer buffer = copies->buffer;
    if (!pattern_fill(pattern, buffer, round, 0) || !timer_start(&pattern->timer) ||
        !DRIVER_CALL(gpu->driver, cuMemcpyDtoHAsync, copies->host, buffer.address, buffer.bytes,
                     NULL) ||
        !timer_stop(&pattern->timer) ||
        !timer_keep_best(&pattern->timer, buffer.bytes, &copies->to_host) ||
        !DRIVER_CALL(gpu->driver, cuMemsetD8, buffer.address, 0, buffer.bytes) ||
        !timer_start(&pattern->timer) ||
        !DRIVER_CALL(gpu->driver, cuMemcpyHtoDAsync, buffer.address, copies->host, buffer.bytes,
                     NULL) ||
        !timer_stop(&pattern->timer))
        return false;
    read_current(&gpu->nvml, &copies->best);
    return timer_keep_best(&pattern->timer, buffer.bytes, &copies->to_device) &&
           pattern_check(pattern, buffer, round, 0) &&
           pattern_count_wrong(pattern, &copies->wrong_words);
}

static bool may_still_rise(const struct copies *copies)
{
    return copies->best.generation && (copies->best.generation < copies->most.generation ||
                                       copies->best.width < copies->most.width);
}

static void send_results(struct subject *gpu, const struct copies *copies)
{
    subject_send(gpu, READING_HOST_WRONG, copies->wrong_words);
    if (!subject_is_alone(gpu))
        return;
    subject_send(gpu, READING_TO_DEVICE_RATE, copies->to_device);
    subject_send(gpu, READING_TO_HOST_RATE, copies->to_host);
    if (!copies->best.generation || !copies->most.generation)
        return;
    subject_send(gpu, READING_LINK_GENERATION, copies->best.generation);
    subject_send(gpu, READING_LINK_WIDTH, copies->best.width);
    subject_send(gpu, READING_MOST_LINK_GENERATION, copies->most.generation);
    subject_send(gpu, READING_MOST_LINK_WIDTH, copies->most.width);
}

/* A host that will not lock the pages is no fault of the GPU. 0: the driver lacks the call. */
static bool is_refusal_of_host(int result)
{
    enum { OPERATING_SYSTEM = 304, NOT_PERMITTED = 800, NOT_SUPPORTED = 801 };
    return result <= DRIVER_OUT_OF_MEMORY || result == OPERATING_SYSTEM ||
           result == NOT_PERMITTED || result == NOT_SUPPORTED;
}

bool host_copies_test(struct subject *gpu, struct buffer buffer)
{
    struct copies copies = {.buffer = buffer};
    begin_step(gpu->device.ordinal, "host-copies");
    if (!DRIVER_CALL(gpu->driver, cuMemAllocHost, &copies.host, buffer.bytes))
        return is_refusal_of_host(gpu->driver->result);
    read_most(&gpu->nvml, &copies.most);
    int64_t deadline_ns = now_ns() + PATIENCE_NS;
    for (int round = 0; round < LEAST_ROUNDS || (may_still_rise(&copies) && now_ns() < deadline_ns);
         round++)
        if (!round_trip(gpu, &copies, round))
            return false;
    send_results(gpu, &copies);
    return DRIVER_CALL(gpu->driver, cuMemFreeHost, copies.host);
}
