/* The energy grid under sustained load: its results, its rate, and what held the clock down. */
#include <math.h>

#include "base/text.h"
#include "gpu/health/checks.h"
#include "model/gpu_rate.h"

/* NVML's reasons for a clock. */
enum {
    CLOCKS_ARE_SET = 0x2,
    POWER_CAP = 0x4,
    HARDWARE_SLOWDOWN = 0x8,
    HEAT_IN_SOFTWARE = 0x20,
    HEAT_IN_HARDWARE = 0x40,
    POWER_BRAKE = 0x80,
};

/* Parts of the peak. A small card at its power cap runs at little more than a third of its rated
 * clock. */
#define SLOW 0.5
#define SLOW_WHEN_HELD 0.25
#define BROKEN_AT_ITS_CLOCK 0.33
/* Of the rated clock. Some GPUs give heat as a reason while they run at full speed. */
#define FULL_CLOCK 0.9

static unsigned reasons_of(const struct gpu_exam *exam)
{
    double reasons = exam->readings[READING_CLOCK_REASONS];
    return reasons > 0 ? (unsigned)reasons : 0;
}

static double part_of_rated_clock(const struct gpu_exam *exam)
{
    return exam->readings[READING_CLOCK_MHZ] / exam->readings[READING_RATED_MHZ];
}

/* A low clock may be a setting, so only a GPU that is slow for the clock that it has fails. */
static void check_rate(const struct gpu_exam *exam)
{
    double rate = exam->readings[READING_LOAD_RATE], clock = part_of_rated_clock(exam);
    bool may_be_held = isnan(exam->readings[READING_CLOCK_REASONS]) ||
                       reasons_of(exam) & (CLOCKS_ARE_SET | POWER_CAP);
    if (!(rate > 0))
        return exam_skip(exam, CHECK_LOAD_RATE, "the driver gave no times");
    exam_add_rate(
        exam, CHECK_LOAD_RATE, rate,
        (struct rate_limits){.peak = gpu_due_rate(exam->device),
                             .basis = "its units and rated clock should give about",
                             .warns = may_be_held ? SLOW_WHEN_HELD : SLOW,
                             .fails = clock > 0 ? BROKEN_AT_ITS_CLOCK * fmin(clock, 1) : 0});
}

static void add_figure(const struct gpu_exam *exam, struct strings *figures,
                       enum probe_reading which, double most, const char *unit)
{
    double value = exam->readings[which];
    if (!isnan(value))
        vec_add(exam->arena, figures,
                isnan(most) ? arena_printf(exam->arena, "%.0f %s", value, unit)
                            : arena_printf(exam->arena, "%.0f of %.0f %s", value, most, unit));
}

static const char *with_conditions(const struct gpu_exam *exam, const char *words)
{
    struct strings figures = {0};
    add_figure(exam, &figures, READING_CLOCK_MHZ, exam->readings[READING_RATED_MHZ], "MHz");
    add_figure(exam, &figures, READING_WATTS, exam->readings[READING_WATTS_LIMIT], "W");
    add_figure(exam, &figures, READING_CELSIUS, NAN, "C");
    return figures.count ? arena_printf(exam->arena, "%s (%s)", words,
                                        strings_join(exam->arena, &figures, ", "))
                         : words;
}

static void check_throttling(const struct gpu_exam *exam)
{
    static const struct {
        unsigned reason;
        enum check_status status;
        const char *words;
    } meanings[] = {
        {HEAT_IN_HARDWARE, CHECK_FAILED, "the hardware cuts the clock, because of heat"},
        {POWER_BRAKE, CHECK_FAILED, "the node's power brake cuts the clock"},
        {HARDWARE_SLOWDOWN, CHECK_FAILED, "the hardware cuts the clock, because of heat or power"},
        {HEAT_IN_SOFTWARE, CHECK_WARNING, "the driver lowers the clock, because of heat"},
        {POWER_CAP, CHECK_OK, "only the power cap, which is normal under load"},
        {CLOCKS_ARE_SET, CHECK_OK, "only a setting of the clocks"},
        {0, CHECK_OK, "none for heat or power"},
    };
    unsigned reasons = reasons_of(exam);
    size_t i = 0;
    if (isnan(exam->readings[READING_CLOCK_REASONS]))
        return exam_skip(exam, CHECK_THROTTLING, "NVML does not give the reasons for the clock");
    if (part_of_rated_clock(exam) >= FULL_CLOCK)
        reasons &= ~HEAT_IN_SOFTWARE;
    while (meanings[i].reason && !(reasons & meanings[i].reason))
        i++;
    struct gpu_check *check = exam_add(exam, CHECK_THROTTLING, meanings[i].status, "%s",
                                       with_conditions(exam, meanings[i].words));
    check->value = exam->readings[READING_CLOCK_MHZ];
    check->expected = exam->readings[READING_RATED_MHZ];
}

void check_load(const struct gpu_exam *exam)
{
    const double *readings = exam->readings;
    if (readings[READING_LOAD_GRIDS] > 0)
        exam_add_count(exam, CHECK_LOAD, readings[READING_LOAD_WRONG],
                       arena_printf(exam->arena, "%.0f energy grids over %.1f s",
                                    readings[READING_LOAD_GRIDS], readings[READING_LOAD_SECONDS]));
    else
        exam_skip(exam, CHECK_LOAD, "no grid was computed");
    check_rate(exam);
    check_throttling(exam);
}
