/* GPUs share PCIe switches and the host's memory, so only one copy runs at a time. */
#include "copies.h"

#include <stdlib.h>
#include <sys/param.h>

#include "../grid.h"
#include "../holders.h"
#include "../wire.h"
#include "host_copies.h"

enum { BUFFER_BYTES = 64 << 20, BUFFER_UNIT = 4096, PEER_ROUNDS = 3 };
enum { P2P_NATIVE_ATOMICS = 3 };

struct end {
    struct subject gpu;
    void *context;
    struct buffer buffer;
    bool is_usable;
};

static bool fail(struct end *end)
{
    send_failure(end->gpu.driver, end->gpu.device.ordinal);
    return end->is_usable = false;
}

static bool is_still_free(struct subject *gpu, struct nvml *nvml)
{
    struct holders holders;
    gpu->nvml = nvml_find(nvml, &gpu->device);
    holders_read(&gpu->nvml, &holders);
    bool is_used = holders_show_use(&holders);
    if (is_used || !holders.has_memory)
        send_number(PROBE_RECORD_SPARED, gpu->device.ordinal,
                    is_used ? PROBE_SPARED_JOINED : PROBE_SPARED_USE_UNKNOWN);
    return holders.has_memory && !is_used;
}

static bool prepare(struct end *end)
{
    struct subject *gpu = &end->gpu;
    size_t free_bytes = 0, total = 0;
    begin_step(gpu->device.ordinal, "context");
    if (!DRIVER_CALL(gpu->driver, cuCtxCreate, &end->context, 0, gpu->device.handle) ||
        !pattern_prepare(&gpu->pattern, gpu->driver, &gpu->device) ||
        !DRIVER_CALL(gpu->driver, cuMemGetInfo, &free_bytes, &total))
        return false;
    end->buffer.bytes = MIN(BUFFER_BYTES, free_bytes / 4 / BUFFER_UNIT * BUFFER_UNIT);
    return DRIVER_CALL(gpu->driver, cuMemAlloc, &end->buffer.address, end->buffer.bytes);
}

static bool enter(const struct end *end)
{
    return DRIVER_CALL(end->gpu.driver, cuCtxSetCurrent, end->context);
}

/* Of the direct routes, only NVLink carries atomic operations. */
static enum peer_route open_route(const struct end *from, const struct end *to)
{
    struct driver *driver = from->gpu.driver;
    int source = from->gpu.device.handle, target = to->gpu.device.handle, is_so = 0;
    if (!DRIVER_CALL(driver, cuDeviceCanAccessPeer, &is_so, source, target) || !is_so ||
        !DRIVER_CALL(driver, cuCtxEnablePeerAccess, to->context, 0))
        return ROUTE_HOST;
    return DRIVER_CALL(driver, cuDeviceGetP2PAttribute, &is_so, P2P_NATIVE_ATOMICS, source,
                       target) &&
                   is_so
               ? ROUTE_NVLINK
               : ROUTE_PCIE;
}

static bool send_words(struct end *from, const struct end *to, size_t bytes, uint64_t first,
                       double *rate)
{
    struct pattern *pattern = &from->gpu.pattern;
    if (!pattern_fill(pattern, from->buffer, first, UINT64_MAX))
        return false;
    for (int round = 0; round < PEER_ROUNDS; round++)
        if (!timer_start(&pattern->timer) ||
            !DRIVER_CALL(from->gpu.driver, cuMemcpyPeer, to->buffer.address, to->context,
                         from->buffer.address, from->context, bytes) ||
            !timer_stop(&pattern->timer) || !timer_keep_best(&pattern->timer, bytes, rate))
            return false;
    return true;
}

/* `first` differs for each pair, so that what an earlier copy left cannot pass for this one's. */
static bool copy_between(struct end *from, struct end *to, uint64_t first)
{
    struct buffer target = {to->buffer.address, MIN(from->buffer.bytes, to->buffer.bytes)};
    struct probe_record record = {.peer.ordinal = to->gpu.device.ordinal};
    begin_step(from->gpu.device.ordinal, "peer-copies");
    send_number(PROBE_RECORD_COPY_TO, from->gpu.device.ordinal, to->gpu.device.ordinal);
    if (!enter(from))
        return fail(from);
    record.peer.route = open_route(from, to);
    if (!send_words(from, to, target.bytes, first, &record.peer.bytes_per_second) || !enter(to) ||
        !pattern_check(&to->gpu.pattern, target, first, UINT64_MAX) ||
        !pattern_count_wrong(&to->gpu.pattern, &record.peer.wrong_words))
        return fail(from);
    send_record(PROBE_RECORD_PEER, from->gpu.device.ordinal, "", &record);
    return true;
}

static bool stays_usable(struct end *end)
{
    return end->is_usable && subject_is_alone(&end->gpu);
}

/* Either end may be why a copy fails. cudiag finds out which, in a new process. */
static void copy_among(struct end *ends, int count)
{
    for (int from = 0; from < count; from++) {
        for (int to = 0; to < count; to++)
            if (to != from && stays_usable(&ends[from]) && stays_usable(&ends[to]) &&
                !copy_between(&ends[from], &ends[to], (uint64_t)from * count + to))
                return;
        subject_send(&ends[from].gpu, READING_COPIES_ARE_DONE, ends[from].is_usable);
    }
}

void copies_run(struct driver *driver, struct nvml *nvml, const int *ordinals, int count)
{
    struct end *ends = calloc(count, sizeof *ends);
    if (!ends)
        return;
    for (struct end *end = ends; end < ends + count; end++) {
        end->gpu.driver = driver;
        end->is_usable = grid_identify(driver, ordinals[end - ends], &end->gpu.device) &&
                         is_still_free(&end->gpu, nvml) &&
                         ((prepare(end) && host_copies_test(&end->gpu, end->buffer)) || fail(end));
        subject_send_loss(&end->gpu);
    }
    copy_among(ends, count);
    free(ends);
}
