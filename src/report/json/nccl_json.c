/* NCCL's warnings are the program's own text, and --redact masks them as such. */
#include "report/json/nccl_json.h"

#include "model/nccl.h"
#include "report/json/frame_json.h"

static const char *const stages[] = {"joining", "ready", "failed", "aborted", "destroyed", NULL};

// clang-format off
static const struct schema communicator_schema = SCHEMA(struct nccl_communicator,
    REQUIRED_FIELD(struct nccl_communicator, call),
    OPTIONAL_FIELD(struct nccl_communicator, id),
    FIELD(struct nccl_communicator, rank),
    FIELD(struct nccl_communicator, size),
    ENUM_FIELD(struct nccl_communicator, stage, stages),
    FIELD(struct nccl_communicator, time_ns),
    OPTIONAL_FIELD(struct nccl_communicator, awaited));

static const struct schema failure_schema = SCHEMA(struct nccl_failure,
    REQUIRED_FIELD(struct nccl_failure, call),
    FIELD(struct nccl_failure, result),
    FIELD(struct nccl_failure, rank),
    FIELD(struct nccl_failure, size),
    FIELD(struct nccl_failure, since_ns),
    FIELD(struct nccl_failure, time_ns),
    FIELD(struct nccl_failure, count),
    OPTIONAL_FIELD(struct nccl_failure, successes_after),
    OPTIONAL_FIELD(struct nccl_failure, resumed_ns),
    OPTIONAL_FIELD(struct nccl_failure, gpu_work_after),
    LIST_FIELD(struct nccl_failure, backtrace, frame_schema, UNLESS_ZERO));

static const struct schema warning_schema = SCHEMA(struct nccl_warning,
    REQUIRED_FIELD(struct nccl_warning, text),
    FIELD(struct nccl_warning, first_ns),
    FIELD(struct nccl_warning, last_ns));

const struct schema nccl_use_schema = SCHEMA(struct nccl_use,
    REQUIRED_FIELD(struct nccl_use, library),
    OPTIONAL_FIELD(struct nccl_use, version),
    FIELD(struct nccl_use, keeps_warnings),
    FIELD(struct nccl_use, sees_all_warnings),
    LIST_FIELD(struct nccl_use, communicators, communicator_schema, UNLESS_ZERO),
    LIST_FIELD(struct nccl_use, failures, failure_schema, UNLESS_ZERO),
    LIST_FIELD(struct nccl_use, warnings, warning_schema, UNLESS_ZERO),
    OPTIONAL_FIELD(struct nccl_use, last_operation),
    OPTIONAL_FIELD(struct nccl_use, variables),
    OPTIONAL_FIELD(struct nccl_use, interface_set_within),
    OPTIONAL_FIELD(struct nccl_use, interfaces_listed),
    OPTIONAL_FIELD(struct nccl_use, interfaces),
    OPTIONAL_FIELD(struct nccl_use, idle_interfaces));
// clang-format on
