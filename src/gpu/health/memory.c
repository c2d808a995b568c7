/* A GPU's memory: what it held, how fast it reads, and its record of errors and repairs. */
#include <math.h>

#include "base/text.h"
#include "gpu/health/checks.h"

/* Parts of the bus's rate. ECC that is kept within GDDR memory costs up to a quarter of it. */
#define SLOW 0.55
#define BROKEN 0.4
/* Of the free memory. */
#define WORTH_A_VERDICT 0.75

static const char integrated[] = "its memory is the host's";

static void check_contents(const struct gpu_exam *exam)
{
    const double *readings = exam->readings;
    double filled = readings[READING_FILLED_BYTES], free_bytes = readings[READING_FREE_BYTES];
    if (isnan(readings[READING_MEMORY_WRONG]))
        return exam_skip(exam, CHECK_MEMORY, integrated);
    const char *what = arena_printf(exam->arena, "%s of the %s that were free",
                                    text_size(exam->arena, (uint64_t)filled),
                                    text_size(exam->arena, (uint64_t)free_bytes));
    if (readings[READING_MEMORY_WRONG] > 0 ||
        (filled > 0 && filled >= WORTH_A_VERDICT * free_bytes))
        exam_add_count(exam, CHECK_MEMORY, readings[READING_MEMORY_WRONG], what);
    else
        exam_add(exam, CHECK_MEMORY, CHECK_NOT_DONE, "the driver gave only %s", what);
}

static void check_bandwidth(const struct gpu_exam *exam)
{
    const double *readings = exam->readings;
    if (!(readings[READING_MEMORY_RATE] > 0))
        return exam_skip(exam, CHECK_MEMORY_BANDWIDTH,
                         readings[READING_IS_INTEGRATED] > 0
                             ? integrated
                             : "no buffer could be timed that is larger than the cache");
    struct gpu_check *check =
        exam_add_rate(exam, CHECK_MEMORY_BANDWIDTH, readings[READING_MEMORY_RATE],
                      (struct rate_limits){.peak = readings[READING_MEMORY_PEAK],
                                           .basis = "its bus carries",
                                           .warns = SLOW,
                                           .fails = BROKEN});
    check->setting = readings[READING_ECC_IS_ON] > 0 ? "ECC" : NULL;
}

static void add_unreadable(const struct gpu_exam *exam, const char *name)
{
    exam_add(exam, name, CHECK_NOT_DONE, "%s",
             exam->readings[READING_ECC_IS_ON] == 0 ? "ECC is off"
             : exam->probe->nvml_error              ? "NVML could not be asked"
                                                    : "NVML does not give it for this GPU");
}

/* Corrected errors are ECC at work. */
static void check_ecc(const struct gpu_exam *exam)
{
    double bad = exam->readings[READING_ECC_UNCORRECTED],
           corrected = exam->readings[READING_ECC_CORRECTED];
    if (isnan(bad) || exam->readings[READING_ECC_IS_ON] == 0)
        return add_unreadable(exam, CHECK_ECC);
    struct gpu_check *check = exam_add(
        exam, CHECK_ECC, bad > 0 ? CHECK_FAILED : CHECK_OK,
        "%.0f uncorrectable%s errors since the driver was loaded%s", bad,
        isnan(corrected) ? "" : arena_printf(exam->arena, " and %.0f corrected", corrected),
        bad > 0 ? "; none may be uncorrectable" : "");
    check->value = bad;
    check->expected = 0;
}

/* A row that has been remapped is repaired. */
static void check_repairs(const struct gpu_exam *exam)
{
    const char *name = CHECK_REMAPPED_ROWS;
    double rows = exam->readings[READING_ROWS_REMAPPED],
           is_pending = exam->readings[READING_REPAIR_IS_PENDING];
    if (isnan(is_pending))
        return add_unreadable(exam, name);
    const char *count =
        isnan(rows) ? "this GPU retires pages" : arena_printf(exam->arena, "%.0f remapped", rows);
    if (exam->readings[READING_REPAIR_HAS_FAILED] > 0)
        exam_add(exam, name, CHECK_FAILED, "a bad row could not be remapped (%s)", count);
    else if (is_pending > 0)
        exam_add(exam, name, CHECK_FAILED, "a repair of bad memory waits for a reset (%s)", count);
    else
        exam_add(exam, name, CHECK_OK, "no repair is pending or has failed (%s)", count);
    exam->device->checks.at[exam->device->checks.count - 1].value = rows;
}

void check_memory(const struct gpu_exam *exam)
{
    check_contents(exam);
    check_bandwidth(exam);
    check_ecc(exam);
    check_repairs(exam);
}
