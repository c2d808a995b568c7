/* The JSON names of struct probe. */
#include "report/json/probe_json.h"

#include "model/gpu_rate.h"

static const char *const status_names[] = {
    [PROBE_SKIPPED] = "skipped", [PROBE_OK] = "ok", [PROBE_FAILED] = "failed", NULL};

static const char *const cause_names[] = {
    [PROBE_NO_FAULT] = "none",
    [PROBE_NOT_STARTED] = "not-started",
    [PROBE_NO_DRIVER] = "no-driver",
    [PROBE_STUB_DRIVER] = "stub-driver",
    [PROBE_NO_DEVICE] = "no-device",
    [PROBE_JIT_DISABLED] = "jit-disabled",
    [PROBE_NOT_REACHED] = "not-reached",
    [PROBE_SPARED] = "spared",
    [PROBE_BAD_LIBRARY] = "bad-library",
    [PROBE_DRIVER_ERROR] = "driver-error",
    [PROBE_CRASH] = "crash",
    [PROBE_HANG] = "hang",
    [PROBE_WRONG_RESULT] = "wrong-result",
    [PROBE_FAILED_CHECK] = "failed-check",
    NULL,
};

static const char *const check_status_names[] = {[CHECK_NOT_DONE] = "not-checked",
                                                 [CHECK_OK] = "ok",
                                                 [CHECK_WARNING] = "warning",
                                                 [CHECK_FAILED] = "failed",
                                                 NULL};

// clang-format off
static const struct schema fault_schema = SCHEMA(struct probe_fault,
    ENUM_FIELD(struct probe_fault, cause, cause_names),
    OPTIONAL_FIELD(struct probe_fault, step),
    OPTIONAL_FIELD(struct probe_fault, call),
    OPTIONAL_FIELD(struct probe_fault, error),
    OPTIONAL_FIELD(struct probe_fault, error_name),
    OPTIONAL_FIELD(struct probe_fault, signal));

static const struct schema step_schema = SCHEMA(struct probe_step,
    FIELD(struct probe_step, name),
    FIELD(struct probe_step, duration_ns));

static const struct schema holder_schema = SCHEMA(struct gpu_holder,
    OPTIONAL_FIELD(struct gpu_holder, pid),
    OPTIONAL_FIELD(struct gpu_holder, name),
    OPTIONAL_FIELD(struct gpu_holder, user),
    FIELD(struct gpu_holder, bytes));

static const struct schema memory_schema = SCHEMA(struct gpu_memory,
    FIELD(struct gpu_memory, known),
    FIELD(struct gpu_memory, total),
    FIELD(struct gpu_memory, used),
    LIST_FIELD(struct gpu_memory, holders, holder_schema, ALWAYS));

static const struct schema check_schema = SCHEMA(struct gpu_check,
    REQUIRED_FIELD(struct gpu_check, name),
    ENUM_FIELD(struct gpu_check, status, check_status_names),
    REQUIRED_FIELD(struct gpu_check, summary),
    FIELD(struct gpu_check, value),
    FIELD(struct gpu_check, expected),
    OPTIONAL_FIELD(struct gpu_check, setting));

static const struct schema peer_schema = SCHEMA(struct gpu_peer,
    FIELD(struct gpu_peer, ordinal),
    REQUIRED_FIELD(struct gpu_peer, route),
    FIELD(struct gpu_peer, bytes_per_second),
    FIELD(struct gpu_peer, wrong_words));

const struct schema gpu_rate_schema = SCHEMA(struct gpu_rate,
    REQUIRED_FIELD(struct gpu_rate, check),
    REQUIRED_FIELD(struct gpu_rate, kind),
    FIELD(struct gpu_rate, ordinal),
    OPTIONAL_FIELD(struct gpu_rate, bus_id),
    FIELD(struct gpu_rate, value),
    OPTIONAL_FIELD(struct gpu_rate, is_reported));

static const struct schema device_schema = SCHEMA(struct probe_device,
    FIELD(struct probe_device, ordinal),
    FIELD(struct probe_device, name),
    ENUM_FIELD(struct probe_device, status, status_names),
    FIELD(struct probe_device, reason),
    STRUCT_FIELD(struct probe_device, fault, fault_schema, UNLESS_ZERO),
    FIELD(struct probe_device, compute_capability),
    OPTIONAL_FIELD(struct probe_device, bus_id),
    OPTIONAL_FIELD(struct probe_device, compute_mode),
    OPTIONAL_FIELD(struct probe_device, multiprocessors),
    FIELD(struct probe_device, relative_error),
    FIELD(struct probe_device, evals_per_second),
    FIELD(struct probe_device, peak_evals_per_second),
    FIELD(struct probe_device, fraction_of_peak),
    STRUCT_FIELD(struct probe_device, memory, memory_schema, UNLESS_ZERO),
    LIST_FIELD(struct probe_device, checks, check_schema, UNLESS_ZERO),
    LIST_FIELD(struct probe_device, peers, peer_schema, UNLESS_ZERO),
    LIST_FIELD(struct probe_device, steps, step_schema, ALWAYS));

const struct schema probe_schema = SCHEMA(struct probe,
    ENUM_FIELD(struct probe, status, status_names),
    FIELD(struct probe, reason),
    FIELD(struct probe, attempted),
    OPTIONAL_FIELD(struct probe, full),
    OPTIONAL_FIELD(struct probe, expected_gpus),
    STRUCT_FIELD(struct probe, fault, fault_schema, UNLESS_ZERO),
    OPTIONAL_FIELD(struct probe, libcuda),
    OPTIONAL_FIELD(struct probe, driver_version),
    OPTIONAL_FIELD(struct probe, cuda_version),
    OPTIONAL_FIELD(struct probe, nvml_error),
    LIST_FIELD(struct probe, steps, step_schema, UNLESS_ZERO),
    LIST_FIELD(struct probe, devices, device_schema, ALWAYS),
    OPTIONAL_FIELD(struct probe, output));
// clang-format on
