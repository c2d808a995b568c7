/* Copies to and from the host, and the PCIe link. How a node is built also limits these, so a low
 * figure is only ever a warning. */
#include <ctype.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "gpu/health/checks.h"
#include "model/gpu_rate.h"

/* Of the link's rate. An IOMMU, a far socket or a switch of an older generation may each halve it.
 */
#define SLOW 0.2
#define TIMING_ERROR 1.05

/* In one direction, after the line code. NaN if not known. */
static double link_rate(const double *readings)
{
    static const double lane_rates[] = {250e6, 500e6, 985e6, 1969e6, 3938e6, 7563e6};
    double generation = readings[READING_LINK_GENERATION];
    if (!(generation >= 1) || (size_t)generation > COUNT_OF(lane_rates))
        return NAN;
    return lane_rates[(size_t)generation - 1] * readings[READING_LINK_WIDTH];
}

/* As on a Grace Hopper, whose data take NVLink, and whose PCIe link is one lane wide. */
static bool bypasses_link(const double *readings)
{
    return fmax(readings[READING_TO_DEVICE_RATE], readings[READING_TO_HOST_RATE]) >
           TIMING_ERROR * link_rate(readings);
}

/* The lanes of the port that the GPU is plugged into; 0 if not known. */
static int64_t slot_width(const char *bus_id)
{
    SCRATCH_ARENA(scratch);
    char *path =
        arena_printf(&scratch, "/sys/bus/pci/devices/%s/../max_link_width", bus_id ? bus_id : "");
    for (char *at = path; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *text = file_read(&scratch, path, 16, NULL);
    return text ? text_number_after(text, "") : 0;
}

/* NVML's greatest generation allows for the slot, except in a virtual machine, which does not see
 * it. Its greatest width is the GPU's own. */
static bool link_is_full(const struct gpu_exam *exam)
{
    const double *readings = exam->readings;
    double width = readings[READING_LINK_WIDTH];
    return readings[READING_LINK_GENERATION] + (readings[READING_IS_PASSED_THROUGH] > 0) >=
               readings[READING_MOST_LINK_GENERATION] &&
           (width >= readings[READING_MOST_LINK_WIDTH] ||
            width == (double)slot_width(exam->device->bus_id));
}

static void check_link(const struct gpu_exam *exam)
{
    const double *readings = exam->readings;
    if (!(readings[READING_LINK_WIDTH] > 0))
        return exam_skip(exam, CHECK_PCIE_LINK, "NVML does not give it under load for this GPU");
    const char *link =
        arena_printf(exam->arena, "generation %.0f x%.0f under load",
                     readings[READING_LINK_GENERATION], readings[READING_LINK_WIDTH]);
    if (bypasses_link(readings))
        exam_add(exam, CHECK_PCIE_LINK, CHECK_NOT_DONE, "it reads as %s, but the copies ran faster",
                 link);
    else
        exam_add(exam, CHECK_PCIE_LINK, link_is_full(exam) ? CHECK_OK : CHECK_WARNING,
                 "%s, of at most generation %.0f x%.0f", link,
                 readings[READING_MOST_LINK_GENERATION], readings[READING_MOST_LINK_WIDTH]);
}

static void check_direction(const struct gpu_exam *exam, const char *name, double rate)
{
    if (!(rate > 0))
        return exam_skip(exam, name, "no copy was timed");
    /* NVLink to a CPU is several times as fast as the way on to the other socket's memory. */
    if (bypasses_link(exam->readings))
        return exam_skip(exam, name,
                         arena_printf(exam->arena,
                                      "%s, not over PCIe; what it should be depends on the node",
                                      gpu_rate_words(exam->arena, name, rate)));
    exam_add_rate(exam, name, rate,
                  (struct rate_limits){.peak = link_rate(exam->readings),
                                       .basis = "its PCIe link carries",
                                       .warns = SLOW});
}

void check_host_link(const struct gpu_exam *exam)
{
    double wrong = exam->readings[READING_HOST_WRONG];
    if (isnan(wrong))
        exam_skip(exam, CHECK_HOST_COPIES, "the host gave no page-locked memory");
    else
        exam_add_count(exam, CHECK_HOST_COPIES, wrong, "copies to the host and back");
    check_direction(exam, CHECK_HOST_TO_DEVICE, exam->readings[READING_TO_DEVICE_RATE]);
    check_direction(exam, CHECK_DEVICE_TO_HOST, exam->readings[READING_TO_HOST_RATE]);
    check_link(exam);
}
