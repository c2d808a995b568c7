/* Questions about limits that collectors and rules share. */
#include "model/limits.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "base/text.h"

enum { KIB = 1024, OTHER_ULIMIT = LIMIT_CPU_TIME + 1 };

static const struct ulimit ulimits[] = {
    [LIMIT_ADDRESS_SPACE] = {"-v", RLIMIT_AS, KIB},
    [LIMIT_DATA] = {"-d", RLIMIT_DATA, KIB},
    [LIMIT_LOCKED_MEMORY] = {"-l", RLIMIT_MEMLOCK, KIB},
    [LIMIT_FILE_SIZE] = {"-f", RLIMIT_FSIZE, KIB},
    [LIMIT_OPEN_FILES] = {"-n", RLIMIT_NOFILE, 1},
    [LIMIT_PROCESSES] = {"-u", RLIMIT_NPROC, 1},
    [LIMIT_CPU_TIME] = {"-t", RLIMIT_CPU, 1},
    [OTHER_ULIMIT] = {"-s", RLIMIT_STACK, KIB},
};

const struct ulimit *ulimit_of_kind(enum limit_kind kind)
{
    return (unsigned)kind < OTHER_ULIMIT ? &ulimits[kind] : NULL;
}

const struct ulimit *ulimit_of_resource(int resource)
{
    for (size_t i = 0; i < COUNT_OF(ulimits); i++)
        if (ulimits[i].resource == resource)
            return &ulimits[i];
    return NULL;
}

const char *ulimit_command(struct arena *arena, const struct ulimit *ulimit, int64_t value)
{
    return value < 0 || value == INT64_MAX
               ? arena_printf(arena, "ulimit -S %s unlimited", ulimit->option)
               : arena_printf(arena, "ulimit -S %s %" PRId64, ulimit->option, value / ulimit->unit);
}

const char *soft_limit_command(struct arena *arena, const struct soft_limit *limit)
{
    return ulimit_command(arena, ulimit_of_resource(limit->resource), (int64_t)limit->value);
}

const struct limit *limits_find(const struct limits *limits, enum limit_kind kind)
{
    vec_each (limit, &limits->measured)
        if (limit->kind == kind)
            return limit;
    return NULL;
}

const struct file_system *limits_file_system(const struct limits *limits, const char *path)
{
    vec_each (file_system, &limits->file_systems)
        if (text_equal(file_system->path, path))
            return file_system;
    return NULL;
}

bool failed_call_lacked_space(const struct failed_call *call)
{
    return text_equal(call->error, "ENOSPC") || text_equal(call->error, "EDQUOT");
}

bool failed_call_lacked_task(const struct failed_call *call)
{
    return call->operation == OPERATION_TASK && text_equal(call->error, "EAGAIN");
}

bool failed_call_may_have_lacked_memory(const struct failed_call *call)
{
    return text_equal(call->error, "ENOMEM") || failed_call_lacked_task(call);
}

bool failed_calls_have(const struct failed_calls *calls, bool (*fits)(const struct failed_call *))
{
    vec_each (call, calls)
        if (fits(call))
            return true;
    return false;
}
