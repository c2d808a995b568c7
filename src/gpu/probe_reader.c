/* One function for each kind of record. */
#include "gpu/probe_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "gpu/driver_error.h"
#include "gpu/holders.h"
#include "gpu/probe_spared.h"
#include "model/cuda_error.h"
#include "model/gpu_rate.h"

/* A GPU that has nothing else to do reaches about twice this fraction of its due rate. */
#define SLOW_FRACTION 0.5

void probe_reader_fault(struct probe_reader *reader, struct probe_fault fault, const char *reason)
{
    struct probe_device *device = reader->device;
    struct probe_fault *first = device ? &device->fault : &reader->probe->fault;
    if (first->cause && first->cause != PROBE_SPARED && first->cause != PROBE_NOT_REACHED)
        return;
    if (device && reader->target) {
        reader->failed_copy = (struct peer_copy){device, reader->target};
        reason = arena_printf(reader->arena, "%s (a copy from GPU %d to GPU %d)", reason,
                              device->ordinal, reader->target->ordinal);
    }
    *first = fault;
    first->step = reader->step ? reader->step->name : NULL;
    *(device ? &device->reason : &reader->probe->reason) = reason;
}

void probe_reader_end_step(struct probe_reader *reader, int64_t now_ns)
{
    if (reader->step)
        reader->step->duration_ns = now_ns - reader->step_start_ns;
}

static struct probe_device *device_of(const struct probe_reader *reader, int ordinal)
{
    const struct probe_devices *devices = &reader->probe->devices;
    bool is_named = ordinal >= 0 && (size_t)ordinal < devices->count;
    return is_named ? &devices->at[ordinal] : reader->only_device;
}

static void begin_step(struct probe_reader *reader, const struct probe_record *record,
                       const char *name)
{
    struct probe *probe = reader->probe;
    probe_reader_end_step(reader, record->time_ns);
    reader->device = device_of(reader, record->device);
    reader->target = NULL;
    reader->step = vec_push(reader->arena, reader->device ? &reader->device->steps : &probe->steps);
    reader->step->name = name;
    reader->step_start_ns = record->time_ns;
}

/* NULL if the text is empty. */
static const char *copy(struct probe_reader *reader, const char *text, size_t limit)
{
    return *text ? arena_strndup(reader->arena, text, limit) : NULL;
}

static const char *visible_devices(const struct probe_reader *reader)
{
    return strings_value(&reader->environment, "CUDA_VISIBLE_DEVICES");
}

/* dlerror starts with the file that it misses, which may be one that libcuda needs. */
static void add_unloadable(struct probe_reader *reader, const char *message)
{
    struct arena *arena = reader->arena;
    if (text_starts(message, arena_printf(arena, "%s: ", reader->libcuda)) &&
        text_ends(message, "No such file or directory"))
        probe_reader_fault(
            reader, (struct probe_fault){.cause = PROBE_NO_DRIVER},
            arena_printf(arena, "no CUDA driver: %s was not found", reader->libcuda));
    else
        probe_reader_fault(reader, (struct probe_fault){.cause = PROBE_BAD_LIBRARY},
                           arena_printf(arena, "the driver does not load: %s", message));
}

/* The driver's version is in the name of its file, as in libcuda.so.580.178.04. */
static void add_library(struct probe *probe, const char *path)
{
    static const char prefix[] = "libcuda.so.";
    const char *name = path_base(path);
    probe->libcuda = path;
    if (text_starts(name, prefix) && strtol(name + strlen(prefix), NULL, 10) >= 100)
        probe->driver_version = name + strlen(prefix);
}

static void add_count(struct probe_reader *reader, int count)
{
    struct probe_devices *devices = &reader->probe->devices;
    if (count <= 0)
        probe_reader_fault(reader, (struct probe_fault){.cause = PROBE_NO_DEVICE},
                           driver_no_device(reader->arena, visible_devices(reader)));
    /* Other readers may hold pointers into the list. */
    for (int i = 0, limit = devices->count ? 0 : PROBE_DEVICE_LIMIT; i < count && i < limit; i++)
        vec_add(reader->arena, devices,
                {.ordinal = i,
                 .peak_evals_per_second = NAN,
                 .relative_error = NAN,
                 .evals_per_second = NAN,
                 .fraction_of_peak = NAN});
}

static void add_identity(struct probe_reader *reader, const struct probe_record *record)
{
    static const char *const modes[] = {"default", "exclusive-thread", "prohibited",
                                        "exclusive-process"};
    struct probe_device *device = reader->device;
    unsigned mode = record->identity.compute_mode;
    device->name = copy(reader, record->text, sizeof record->text);
    device->bus_id = copy(reader, record->identity.bus_id, sizeof record->identity.bus_id);
    device->compute_capability =
        arena_printf(reader->arena, "%d.%d", record->identity.major, record->identity.minor);
    device->compute_mode = mode < COUNT_OF(modes) ? modes[mode] : NULL;
    device->multiprocessors = record->identity.multiprocessors;
    if (record->identity.peak > 0)
        device->peak_evals_per_second = record->identity.peak;
}

static void add_memory(struct probe_reader *reader, const struct probe_record *record)
{
    struct gpu_memory *memory = &reader->memory;
    memory->known = true;
    memory->total = record->memory.total;
    memory->used = record->memory.used;
    gpu_holders_name(reader->arena, memory, record->memory.minor);
    reader->device->memory = *memory;
    *memory = (struct gpu_memory){0};
}

/* During the copies, it need not be the GPU of the current step. */
static void add_spared(struct probe_reader *reader, const struct probe_record *record)
{
    struct probe_device *device = device_of(reader, record->device);
    if (!device || device->fault.cause)
        return;
    device->fault = (struct probe_fault){.cause = PROBE_SPARED,
                                         .step = reader->step ? reader->step->name : NULL};
    device->reason = probe_spared_reason(reader->arena, record->number, &device->memory,
                                         reader->probe->nvml_error);
}

static void add_reading(struct probe_reader *reader, const struct probe_record *record)
{
    const struct probe_device *device = device_of(reader, record->device);
    if (device && reader->readings && record->reading.which < READING_KINDS)
        reader->readings[device->ordinal].at[record->reading.which] = record->reading.value;
}

static void add_peer(struct probe_reader *reader, const struct probe_record *record)
{
    static const char *const routes[] = {
        [ROUTE_HOST] = "host", [ROUTE_PCIE] = "pcie", [ROUTE_NVLINK] = "nvlink"};
    reader->target = NULL;
    if (reader->device && record->peer.route < COUNT_OF(routes))
        vec_add(reader->arena, &reader->device->peers,
                {.ordinal = record->peer.ordinal,
                 .route = routes[record->peer.route],
                 .bytes_per_second = record->peer.bytes_per_second,
                 .wrong_words = (int64_t)record->peer.wrong_words});
}

static void add_result(struct probe_reader *reader, const struct probe_record *record)
{
    static const struct probe_fault wrong = {.cause = PROBE_WRONG_RESULT};
    struct probe_device *device = reader->device;
    if (record->result.invalid_points) {
        probe_reader_fault(
            reader, wrong,
            arena_printf(
                reader->arena, "the kernel left %lld of %lld points unwritten or not finite",
                (long long)record->result.invalid_points, (long long)record->result.points));
        return;
    }
    device->relative_error = record->result.relative_error;
    if (!(device->relative_error < record->result.error_limit)) {
        probe_reader_fault(
            reader, wrong,
            arena_printf(reader->arena,
                         "the energy grid differs from the CPU's: relative error %.1e, "
                         "limit %.0e",
                         device->relative_error, record->result.error_limit));
        return;
    }
    if (record->result.evals_per_second > 0)
        device->evals_per_second = record->result.evals_per_second;
    device->fraction_of_peak = device->evals_per_second / device->peak_evals_per_second;
    if (device->evals_per_second < SLOW_FRACTION * gpu_due_rate(device) && !device->fault.cause)
        device->reason = "the GPU may be shared or throttled";
}

/* A driver that has computed the grid works, though it may not offer all that --probe=full uses. */
static void add_failed_call(struct probe_reader *reader, struct probe_fault fault,
                            const char *reason)
{
    bool is_lacking = fault.cause == PROBE_BAD_LIBRARY || fault.error == CUDA_NOT_SUPPORTED;
    if (is_lacking && reader->readings && reader->device &&
        !isnan(reader->device->relative_error)) {
        fault = (struct probe_fault){.cause = PROBE_NOT_REACHED, .call = fault.call};
        reason = arena_printf(reader->arena, "%s, so the checks were broken off", reason);
    }
    probe_reader_fault(reader, fault, reason);
}

static void add_error(struct probe_reader *reader, const struct probe_record *record,
                      const char *call)
{
    struct probe_fault fault = {.call = call,
                                .error = record->error.code,
                                .error_name =
                                    copy(reader, record->error.name, sizeof record->error.name)};
    const char *reason = driver_error_explain(reader->arena, &fault, reader->probe->libcuda,
                                              reader->device, visible_devices(reader));
    add_failed_call(reader, fault, reason);
}

void probe_reader_add(struct probe_reader *reader, const struct probe_record *record)
{
    struct arena *arena = reader->arena;
    struct probe *probe = reader->probe;
    const char *text = arena_strdup(arena, record->text);
    switch (record->kind) {
    case PROBE_RECORD_STEP:
        begin_step(reader, record, text);
        break;
    case PROBE_RECORD_UNLOADABLE:
        add_unloadable(reader, text);
        break;
    case PROBE_RECORD_LIBRARY:
        add_library(probe, text);
        break;
    case PROBE_RECORD_VERSION:
        probe->cuda_version =
            arena_printf(arena, "%d.%d", record->number / 1000, record->number % 1000 / 10);
        break;
    case PROBE_RECORD_COUNT:
        add_count(reader, record->number);
        break;
    case PROBE_RECORD_DEVICE:
        if (reader->device)
            add_identity(reader, record);
        break;
    case PROBE_RECORD_NO_NVML:
        probe->nvml_error = text;
        break;
    case PROBE_RECORD_IN_NVML:
        reader->in_nvml = record->number;
        break;
    case PROBE_RECORD_HOLDER:
        vec_add(arena, &reader->memory.holders,
                {.pid = record->holder.pid, .bytes = record->holder.bytes});
        break;
    case PROBE_RECORD_MEMORY:
        if (reader->device)
            add_memory(reader, record);
        break;
    case PROBE_RECORD_SPARED:
        add_spared(reader, record);
        break;
    case PROBE_RECORD_READING:
        add_reading(reader, record);
        break;
    case PROBE_RECORD_COPY_TO:
        reader->target = device_of(reader, record->number);
        break;
    case PROBE_RECORD_PEER:
        add_peer(reader, record);
        break;
    case PROBE_RECORD_RESULT:
        if (reader->device)
            add_result(reader, record);
        break;
    case PROBE_RECORD_MISSING:
        add_failed_call(reader, (struct probe_fault){.cause = PROBE_BAD_LIBRARY, .call = text},
                        arena_printf(arena, "%s lacks %s", probe->libcuda, text));
        break;
    case PROBE_RECORD_ERROR:
        add_error(reader, record, text);
        break;
    case PROBE_RECORD_END:
        begin_step(reader, record, "exit");
        reader->complete = true;
        break;
    }
}
