/* Any comparison with NaN is false, so a reading that is missing accuses nothing. */
#include "gpu/health/exam.h"

#include <math.h>
#include <stdarg.h>

#include "base/text.h"
#include "model/gpu_rate.h"

struct gpu_check *exam_add(const struct gpu_exam *exam, const char *name, enum check_status status,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct gpu_check *check = vec_push(exam->arena, &exam->device->checks);
    *check = (struct gpu_check){.name = name,
                                .status = status,
                                .summary = arena_vprintf(exam->arena, format, arguments),
                                .value = NAN,
                                .expected = NAN};
    va_end(arguments);
    return check;
}

void exam_skip(const struct gpu_exam *exam, const char *name, const char *why)
{
    enum probe_cause cause = exam->device->fault.cause;
    exam_add(exam, name, CHECK_NOT_DONE, "%s",
             cause == PROBE_SPARED         ? "the GPU was left alone"
             : cause == PROBE_FAILED_CHECK ? "left out, since another check has failed"
             : cause                       ? "the probe did not get this far"
                                           : why);
}

void exam_add_count(const struct gpu_exam *exam, const char *name, double wrong, const char *what)
{
    struct gpu_check *check =
        wrong > 0 ? exam_add(exam, name, CHECK_FAILED, "%.0f wrong word%s in %s; none may be",
                             wrong, text_plural(wrong > 1 ? 2 : 1), what)
                  : exam_add(exam, name, CHECK_OK, "no error in %s", what);
    check->value = wrong;
    check->expected = 0;
}

static struct gpu_check *add_against_peak(const struct gpu_exam *exam, const char *name,
                                          double rate, const struct rate_limits *limits)
{
    double part = rate / limits->peak;
    const char *words = gpu_rate_words(exam->arena, name, rate),
               *peak = gpu_rate_words(exam->arena, name, limits->peak);
    if (part >= limits->warns && part >= limits->fails)
        return exam_add(exam, name, CHECK_OK, "%s, where %s %s", words, limits->basis, peak);
    return exam_add(
        exam, name, part < limits->fails ? CHECK_FAILED : CHECK_WARNING,
        "%s, where %s %s; a healthy GPU gives at least %s", words, limits->basis, peak,
        gpu_rate_words(exam->arena, name, fmax(limits->warns, limits->fails) * limits->peak));
}

/* The rate of a partition depends on its neighbours, so it is kept from comparisons too. */
struct gpu_check *exam_add_rate(const struct gpu_exam *exam, const char *name, double rate,
                                struct rate_limits limits)
{
    const char *words = gpu_rate_words(exam->arena, name, rate);
    if (exam->readings[READING_IS_PARTITION] > 0)
        return exam_add(exam, name, CHECK_NOT_DONE, "%s, on a GPU that is shared out", words);
    struct gpu_check *check = limits.peak > 0
                                  ? add_against_peak(exam, name, rate, &limits)
                                  : exam_add(exam, name, CHECK_NOT_DONE,
                                             "%s; what this GPU should give is not known", words);
    check->value = rate;
    check->expected = limits.peak;
    return check;
}
